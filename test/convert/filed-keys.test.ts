import { expect, test } from 'vitest';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

const TEXT_IDS = [...Array.from({ length: 10 }, (_, at) => 'abcdefghij'.slice(0, at + 1)), 'é', 'x'.repeat(600)];
const INTEGER_IDS = [0n, -1n, ...[8n, 24n, 48n, 56n].flatMap((bits) => [2n ** bits - 1n, 2n ** bits]), 2n ** 63n - 1n];

test.each([
  ['FIXED_STRING(600)', TEXT_IDS, ['abcdefx', 'abcdefghx']],
  ['INT64', INTEGER_IDS, [1n, 2n ** 56n + 1n]],
])('%s ids of every length are found as repeats and as ends', async (idType, ids, missing) => {
  const sandbox = await sandboxWith(`CREATE SPACE s(vid_type=${idType}); USE s; CREATE TAG t(); CREATE EDGE e()`);
  const edges = ids.flatMap((from) => [...ids, ...missing].flatMap((to) => [`${from},${to},0`, `${from},${to},1`]));
  const id = (index) => ({ id: { index } });
  const sources = [
    { path: 'v.csv', tags: [{ name: 't', ...id(0) }] },
    { path: 'e.csv', edges: [{ name: 'e', src: id(0), dst: id(1), rank: { index: 2 } }] },
  ].map((source) => ({ ...source, csv: { withHeader: false } }));
  const files = {
    'import.yaml': { manager: { spaceName: 's' }, settings: { orphanEdges: 'reject' }, sources },
    'v.csv': [...ids, ...ids].join('\n'),
    'e.csv': [...edges, ...edges].join('\n'),
  };
  const { report } = await runJob(sandbox, { files, limits: { partitionBytes: 40_000 } });
  const written = ids.length + 2 * ids.length ** 2;
  expect(report.rows).toMatchObject({ written, superseded: written, rejected: 4 * ids.length * missing.length });
});
