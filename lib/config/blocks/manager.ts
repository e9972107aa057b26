import { z } from 'zod';
import { durationMs, NO_EFFECT, name, text, wholeNumber } from '../key-types.ts';
import type { Hook, Import } from '../model.ts';
import type { Translation } from '../translation.ts';

/** What nebula-importer uses when these keys are absent or 0. */
export const DEFAULT_BATCH = 128;
export const DEFAULT_STATS_INTERVAL_MS = 10_000;

const hooks = z.array(
  z.object({
    statements: z.array(text).default([]).describe('nGQL. Each item is sent as one request.'),
    wait: durationMs.prefault('0s').describe('A pause after the statements.'),
  }),
);

export const managerKeys = z.object({
  spaceName: name.describe('The graph space to load.'),
  batch: wholeNumber(0).default(DEFAULT_BATCH).describe('The most rows in one request.'),
  statsInterval: durationMs.prefault('10s').describe('The time between progress lines.'),
  readerConcurrency: z.number('a number').optional().describe(NO_EFFECT),
  importerConcurrency: z.number('a number').optional().describe(NO_EFFECT),
  hooks: z
    .object({
      before: hooks.default([]).describe('Run in order before the load.'),
      after: hooks.default([]).describe('Run in order after the load.'),
    })
    .prefault({})
    .describe('Statements to run around the load.'),
});

export function toHooks({ hooks }: z.output<typeof managerKeys>, _translation: Translation): Import['hooks'] {
  return { before: hooks.before.map(toHook), after: hooks.after.map(toHook) };
}

function toHook({ statements, wait }: { statements: string[]; wait: number }): Hook {
  return { statements: statements.filter((statement) => statement.trim() !== ''), waitMs: wait };
}
