import { expect, test } from 'vitest';
import { largeJob } from './large-job.ts';

test('a billion rows on 64 loaders take less than half of what a DynamoDB partition serves', async () => {
  const { state, units } = await largeJob({ bytes: 31e9, loaders: 64, flaws: 'verdicts' });
  expect(state.ending.status).toBe('succeeded');
  expect(units.peak.read).toBeLessThan(1500);
  expect(units.peak.write).toBeLessThan(500);
});
