import { z } from 'zod';
import { flag, name, oneOf, text } from '../key-types.ts';

export const LOG_LEVELS: readonly [string, ...string[]] = ['DEBUG', 'INFO', 'WARN', 'ERROR', 'PANIC', 'FATAL'];

export const logKeys = z.object({
  level: oneOf(LOG_LEVELS).default('INFO').describe('The least level logged.'),
  console: flag.default(true).describe('Log to the terminal.'),
  files: z.array(name).default([]).describe('Files to log to.'),
  fields: z
    .array(z.object({ key: name.describe("The field's name."), value: text.default('').describe("The field's text.") }))
    .default([])
    .describe('Added to every log line.'),
});
