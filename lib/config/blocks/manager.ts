import { z } from 'zod';
import { durationMs, NO_EFFECT, name, text, wholeNumber } from '../key-types.ts';
import type { Hook, Import } from '../model.ts';
import { outlineOfSecret } from '../secrets.ts';
import type { Translation } from '../translation.ts';

/** nebula-importer's is 128. The more edges a statement has, the more of them share each of its Raft writes. */
export const DEFAULT_BATCH = 2000;
/** What nebula-importer uses when the key is absent or 0. */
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

export function toHooks({ hooks }: z.output<typeof managerKeys>, { secrets }: Translation): Import['hooks'] {
  const read = (when: 'before' | 'after'): Hook[] =>
    hooks[when].map((hook, at) => toHook(hook, `hooks.${when}.${at + 1}`, secrets));
  return { before: read('before'), after: read('after') };
}

function toHook(keys: { statements: string[]; wait: number }, place: string, secrets: Translation['secrets']): Hook {
  let secretStatements: Hook['secretStatements'];
  const statements = keys.statements
    .filter((statement) => statement.trim() !== '')
    .map((statement, at) => {
      const outline = outlineOfSecret(statement);
      if (outline === undefined) return statement;
      const name = `${place}.${at + 1}`;
      secrets[name] = statement;
      secretStatements = { ...secretStatements, [at]: name };
      return outline;
    });
  return { statements, secretStatements, waitMs: keys.wait };
}
