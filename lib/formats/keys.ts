import { z } from 'zod';
import { csvKeys, toCsv } from '../config/blocks/csv.ts';
import * as keyTypes from '../config/key-types.ts';
import type { Input } from '../config/model.ts';
import { parseRowType } from '../config/row-type.ts';
import type { Translation } from '../config/translation.ts';
import { FORMATS } from './registry.ts';

const { name, oneOf, own, parsed, wholeNumber } = keyTypes;

const ROW_TYPE = 'a list of distinct columns with Hive types, such as ROW<id:bigint, name:string, tags:list<string>>';
const BLOCKS = [...FORMATS].flatMap(([format, { block }]) => (block ? [{ format, ...block }] : []));
const blockKeys: object = Object.fromEntries(
  BLOCKS.map(({ format, keys, help }) => [
    format,
    own(
      keys({ ...keyTypes, z })
        .optional()
        .describe(help),
    ),
  ]),
);

/** The keys of a source that say how its bytes become rows. */
export const inputKeys = z.object({
  format: own(
    oneOf(['csv', ...FORMATS.keys()])
      .optional()
      .describe("The files' format. By default their extension decides."),
  ),
  columns: own(parsed(parseRowType, ROW_TYPE).optional().describe('Names and types of the columns, as ROW<...>.')),
  ...blockKeys,
  csv: csvKeys.prefault({}).describe('How the files are written.'),
  encoding: own(name.optional().describe('The character encoding, such as GBK or Latin-1. By default UTF-8.')),
  member: own(name.optional().describe('The files to read from a zip or tar archive, as a path or a wildcard.')),
  sheet: own(name.optional().describe('The sheets to read from an Excel workbook, as a name or a wildcard.')),
  limit: own(wholeNumber(0).optional().describe('The most rows read from each file.')),
});

/** `usesNames` says whether the mappings pick some column by its name. */
export function toInput(keys: z.output<typeof inputKeys>, usesNames: boolean, { diagnostics }: Translation): Input {
  const { columns, limit, member, sheet } = keys;
  const written: Readonly<Record<string, unknown>> = keys;
  const given = BLOCKS.filter(({ format }) => written[format]);
  const fileFormat = keys.format ?? given.find(({ whyNeeded }) => whyNeeded)?.format;
  const lacking = BLOCKS.find(({ format }) => format === fileFormat && !written[format])?.whyNeeded;
  if (lacking) diagnostics.mistake(diagnostics.lineOf(keys, 'format'), lacking);
  const isNamedElsewhere =
    columns !== undefined || (fileFormat ?? 'csv') !== 'csv' || given.some(({ whyNeeded }) => !whyNeeded);
  const csv = toCsv(keys.csv, usesNames && !isNamedElsewhere, diagnostics);
  const { hasMeta, normalizeNames } = keys.csv;
  const isDeclared = columns !== undefined && !csv.withHeader;
  return {
    fileFormat,
    csv: { ...csv, withHeader: csv.withHeader || isNamedElsewhere },
    header: isDeclared || hasMeta || normalizeNames ? { isDeclared, hasMeta, normalizeNames } : undefined,
    ...Object.fromEntries(given.map(({ format, toSettings }) => [format, toSettings(written[format])])),
    columns,
    encoding: /^utf[-_]?8$/i.test(keys.encoding ?? '') ? undefined : keys.encoding,
    limit,
    member,
    sheet,
  };
}
