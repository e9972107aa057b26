import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { nextRanges } from '../../lib/sources/kafka/ranges.ts';

const spans = (partitions, rules = {}) =>
  nextRanges(
    'kafka://t',
    partitions.map((each, partition) => ({ partition, earliest: 0n, ...each })),
    rules,
  ).map(({ partition, start, end }) => `${partition}: ${start}-${end}`);

describe("a topic's next ranges", () => {
  it('start at what was loaded, else at the start time, else at the oldest message', () => {
    const partitions = [
      { latest: 2n ** 62n + 1n, loaded: 2n ** 62n, atStartTime: 1n },
      { latest: 9n, atStartTime: 4n },
      { latest: 9n, atStartTime: -1n },
      { latest: 9n, earliest: 2n },
    ];
    expect(spans(partitions)).toEqual(['0: 4611686018427387904-4611686018427387905', '1: 4-9', '3: 2-9']);
  });

  it('share a cap evenly, and pass on what a quiet partition does not use', () => {
    const partitions = [{ latest: 500n }, { latest: 2n }, { latest: 900n }];
    expect(spans(partitions, { maxMessages: 30 })).toEqual(['0: 0-14', '1: 0-2', '2: 0-14']);
  });

  it('fill the cap and never pass it', () => {
    fc.assert(
      fc.property(fc.array(fc.nat(50)), fc.integer({ min: 1, max: 200 }), (sizes, maxMessages) => {
        const partitions = sizes.map((size, partition) => ({ partition, earliest: 0n, latest: BigInt(size) }));
        const sum = (numbers) => numbers.reduce((total, each) => total + Number(each), 0);
        const taken = nextRanges('t', partitions, { maxMessages }).map(({ end }) => end);
        expect(sum(taken)).toBe(Math.min(maxMessages, sum(sizes)));
      }),
      { seed: 7 },
    );
  });

  it('are refused where offsets were lost or the topic is shorter than it was', () => {
    const lost = [{ earliest: 5n, latest: 9n, loaded: 3n }];
    expect(() => spans(lost)).toThrow('offsets 3 to 4 of partition 0 were deleted before they were loaded');
    expect(spans(lost, { skipsLostOffsets: true })).toEqual(['0: 5-9']);
    expect(() => spans([{ latest: 2n, loaded: 3n }], { skipsLostOffsets: true })).toThrow('was loaded up to 3');
  });
});
