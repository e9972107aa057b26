import { z } from 'zod';
import type { Diagnostics } from '../diagnostics.ts';
import { flag, name, oneOf, own, text } from '../key-types.ts';
import type { IdMapping, MappedValue, ValuePart } from '../model.ts';
import { GENERATED, idTransforms, isPlain } from '../model.ts';
import type { Translation } from '../translation.ts';
import { exportTransformKey, toTransforms, transformKey } from './transform.ts';
import { columnKeys, namesColumn, position, refuseRivals, templateKey, toColumn } from './value.ts';

const generate = own(
  oneOf(['row', 'line'])
    .optional()
    .describe("For a row with no key: a hash of its cells (row), or of its file's name and its line (line)."),
);

export const idKeys = z.object({
  type: oneOf(['INT', 'INT64', 'STRING']).optional().describe("The id's type. By default the space's."),
  ...columnKeys,
  concatItems: z
    .array(z.union([position, text, z.strictObject({ column: own(name.describe('A name in the header.')) })]))
    .default([])
    .describe('Parts to join: a number is a column, and anything else is text.'),
  columns: own(
    z
      .array(name)
      .default([])
      .describe('A composite key: these cells, joined by colons. A colon or a backslash in one is escaped.'),
  ),
  template: templateKey,
  exportTransform: exportTransformKey,
  generate,
  transform: transformKey,
  prefix: own(text.optional().describe('Text to put before the id, and before it is hashed.')),
  function: oneOf(['hash', 'uuid'])
    .optional()
    .describe("Replaces the text with NebulaGraph's hash() of it, or a uuid."),
  exact: own(flag.optional().describe('Takes each cell as it is, even 2.0, NULL or 1E+15 among integers.')),
  optional: own(flag.optional().describe('The mapping leaves out a row that lacks this id, and does not reject it.')),
  nullValue: own(name.optional().describe("The cell text that is no id. By default the source's.")),
  keepAs: own(name.optional().describe('A property that gets the key as the file has it.')),
});

export const rankKeys = z.object({
  ...columnKeys,
  function: oneOf(['hash']).optional().describe('Takes the hash of the cell, which may then be any text.'),
  generate,
});

export type IdKeys = z.output<typeof idKeys>;

export function idNamesColumn(keys: IdKeys): boolean {
  return (
    keys.column !== undefined ||
    keys.columns.length > 0 ||
    keys.concatItems.some((item) => typeof item === 'object') ||
    namesColumn(keys.template)
  );
}

export function toId(keys: IdKeys, translation: Translation): IdMapping {
  const isComposite = keys.columns.length > 0;
  const key: MappedValue = {
    parts: pickedParts(keys, translation.diagnostics),
    joinAs: isComposite ? 'key' : undefined,
    needsEveryCell: isComposite || (keys.template && true),
    generated: keys.generate && GENERATED[keys.generate],
    transforms: toTransforms(keys.transform, translation),
  };
  const backwards = toTransforms(keys.exportTransform, translation);
  if (backwards.length > 0 && isPlain(key)) {
    translation.diagnostics.mistake(
      translation.diagnostics.lineOf(keys, 'exportTransform'),
      'exportTransform has no effect on an id with no transform, which export writes back by itself; remove it',
    );
  }
  return {
    ...key,
    transforms: [...key.transforms, ...idTransforms(keys)],
    backwards: backwards.length > 0 ? backwards : undefined,
    type: keys.type && (keys.type === 'STRING' ? 'string' : 'int'),
    keepAs: keys.keepAs,
    exact: keys.exact,
    isOptional: keys.optional || undefined,
    nullValue: keys.nullValue,
  };
}

function pickedParts(keys: IdKeys, diagnostics: Diagnostics): ValuePart[] {
  const column = toColumn(keys, diagnostics);
  // nebula-importer lets concatItems override an index.
  const picker = keys.concatItems.length > 0 ? ['column', 'concatItems'] : [keys.column ? 'column' : 'index'];
  refuseRivals(keys, [...picker, 'template', 'columns'], 'the id', diagnostics);
  if (keys.template) return keys.template;
  if (keys.columns.length > 0) return keys.columns.map((column) => ({ column }));
  if (keys.concatItems.length === 0) return column === undefined && keys.generate ? [] : [{ column: column ?? 0 }];
  return keys.concatItems.map((item) => {
    if (typeof item === 'object') return { column: item.column };
    return typeof item === 'number' ? { column: item } : { text: item };
  });
}

export function toRank(keys: z.output<typeof rankKeys>, diagnostics: Diagnostics): MappedValue {
  const column = toColumn(keys, diagnostics);
  return {
    parts: column === undefined && keys.generate ? [] : [{ column: column ?? 0 }],
    generated: keys.generate && GENERATED[keys.generate],
    transforms: idTransforms(keys),
  };
}
