import { expect, test } from 'vitest';
import { edgeRuns } from '../../lib/convert/kernel/partition-runs.ts';
import { seededRandom } from '../support/random.ts';

/** Sorts random edges by pair, and gives the positions and the partitions of each statement. */
function statementsOf(edges, partitions, batchRows, skew = 1) {
  const { next } = seededRandom(edges);
  const end = () => Math.floor(next() ** skew * partitions);
  const groups = Int32Array.from({ length: edges }, () => {
    const [one, other] = [end(), end()];
    return Math.min(one, other) * partitions + Math.max(one, other);
  }).sort();
  const groupEnds = new Int32Array(partitions ** 2);
  for (const group of groups) groupEnds[group]++;
  for (let at = 1; at < groupEnds.length; at++) groupEnds[at] += groupEnds[at - 1];
  return edgeRuns(groupEnds, partitions, batchRows).map((stretches) => {
    const positions = [];
    for (let at = 0; at < stretches.length; at += 2)
      for (let position = stretches[at]; position < stretches[at + 1]; position++) positions.push(position);
    const touched = new Set();
    for (const at of positions) touched.add(groups[at] % partitions).add(Math.floor(groups[at] / partitions));
    return { positions, touched: touched.size };
  });
}

test.each([
  [500, 1, 7, 1],
  [500, 3, 1, 1],
  [3000, 10, 50, 4],
  [300, 256, 100, 1],
])('%i edges over %i partitions go once each, in statements of at most %i', (edges, partitions, batchRows, skew) => {
  const statements = statementsOf(edges, partitions, batchRows, skew).map(({ positions }) => positions);
  expect(statements.flat().sort((a, b) => a - b)).toEqual(Array.from({ length: edges }, (_, at) => at));
  expect(statements.filter(({ length }) => length === 0 || length > batchRows)).toEqual([]);
  expect(statements.length).toBeLessThanOrEqual(Math.ceil((1.5 * edges) / batchRows));
});

test('a statement that holds the edges of 32 pairs touches fewer partitions than a square of them has', () => {
  const statements = statementsOf(50_500, 100, 320);
  const raftWrites = statements.reduce((sum, { touched }) => sum + touched, 0);
  expect(raftWrites / (50_500 / 320)).toBeLessThan(2 * Math.sqrt(32));
});
