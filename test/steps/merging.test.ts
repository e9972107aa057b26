import { expect, test } from 'vitest';
import { chunkSet, hasChunk, NO_CHUNKS, unionOf } from '../../lib/steps/shared/chunk-set.ts';
import { parseJsonLines } from '../support/json-lines.ts';
import { crowd, knows, load, people, town } from './support.ts';

const times = (count, row) => Array.from({ length: count }, (_, at) => row(at));

const DIRTY = {
  'people.csv': people(...times(8, (at) => `x${at},Bad,old\np${at},Person ${at},${at}`), ...crowd(10)),
  'knows.csv': knows(...times(24, (at) => `p${at % 9},x${at % 9},1`)),
};

test('a job whose every exchange is merged gives the same graph, counts and files as one where none is', async () => {
  const limits = { chunkBytes: 90, partitionBytes: 64 };
  const plain = await load(await town(), DIRTY, { limits });
  const merged = await load(await town(), DIRTY, { limits: { ...limits, fanIn: 2, chunkSetBits: 3 } });

  const mergedIn = ({ read }) =>
    new Set(parseJsonLines(read('ledger.jsonl')).flatMap(({ value }) => value?.spec?.exchange?.of ?? []));
  expect([mergedIn(plain).size, [...mergedIn(merged)].sort().join(' ')]).toEqual([
    0,
    'digests edgeKeys missingIds orphanEnds reasons rejectedVertices repeats verdicts vertexKeys',
  ]);
  const outcome = ({ graph, report: { rows, errors, supersededBecause, files, missingInRejectedRows }, read }) => ({
    ...{ vertices: new Set(graph.vertices), edges: new Set(graph.edges) },
    ...{ rows, errors, supersededBecause, files: files.map((file) => file.rows), missingInRejectedRows },
    lists: ['rejected', 'missing-vertices', 'duplicate-vertex-ids'].map((name) => String(read(`${name}.jsonl`))),
  });
  expect(outcome(merged)).toEqual(outcome(plain));
  expect(plain.report.missingInRejectedRows.vertices).toBe(8);
});

test('a set of chunks is exact while it has a bit for each, and else small and never short of a member', () => {
  const members = (set, chunks) => [...Array(chunks).keys()].filter((chunk) => hasChunk(set, chunk));
  expect(members(unionOf([chunkSet([0, 9], 10, {}), NO_CHUNKS, chunkSet([4], 10, {})]), 10)).toEqual([0, 4, 9]);
  const coarse = (chunks) => chunkSet(chunks, 10, { chunkSetBits: 4 });
  expect(members(unionOf([NO_CHUNKS, coarse([4]), coarse([]), coarse([9])]), 10)).toEqual([3, 4, 5, 9]);
  expect(chunkSet(Array(150_000).keys(), 150_000, { chunkSetBits: 1024 }).length).toBeLessThan(270);
});
