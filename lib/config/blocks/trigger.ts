import { z } from 'zod';
import { durationMs, flag, own, parsed } from '../key-types.ts';
import type { Trigger } from '../model.ts';
import type { Translation } from '../translation.ts';

export const triggerKeys = z.strictObject({
  prefix: own(
    parsed((written) => written.split('/').filter(Boolean).join('/') || undefined, 'a folder of the drop bucket')
      .optional()
      .describe("The folder of the drop bucket that this import owns. By default the import's name."),
  ),
  waitForSuccess: own(flag.default(false).describe('Start only when a _SUCCESS file arrives.')),
  quiet: own(durationMs.prefault('10s').describe('Start once no file has arrived for this long.')),
});

export function toTrigger(keys: z.output<typeof triggerKeys>, _translation: Translation): Trigger {
  return { prefix: keys.prefix, waitForSuccess: keys.waitForSuccess, quietMs: keys.quiet };
}
