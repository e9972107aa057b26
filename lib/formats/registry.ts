import type { Input } from '../config/model.ts';
import type { FormatDefinition } from './definition.ts';
import type { Recoder } from './encodings.ts';
import type { Format } from './format.ts';
import { json, jsonl } from './json/definition.ts';
import { parquet } from './parquet/definition.ts';
import { SIGNATURE_BYTES } from './signatures.ts';
import { thrift } from './thrift/definition.ts';
import { isSheetPath } from './workbook/sheet-csv.ts';
import { xml } from './xml/definition.ts';

/** Every format by its name in a config, but for CSV, which needs no conversion to be read as a table. */
export const FORMATS: ReadonlyMap<string, FormatDefinition> = new Map(
  Object.entries({ jsonl, json, xml, parquet, thrift }),
);

const EXTENSIONS: ReadonlyMap<string, string> = new Map([
  ['csv', 'csv'],
  ['tsv', 'csv'],
  ...[...FORMATS].flatMap(([name, { extensions }]) => extensions.map((extension) => [extension, name] as const)),
]);
const COMPRESSED = /\.(gz|gzip|zst|zstd|bz2)$/i;
/** An object's first key, alone or in an array. */
const JSON_START = /^\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:/;
const EXTENSION = /\.([^./]+)$/;

export function loadFormat(name: string): Promise<Format> {
  const definition = FORMATS.get(name);
  if (!definition) throw new Error(`no format is named ${name}`);
  return definition.load();
}

export async function recoderFor(encoding: string): Promise<Recoder> {
  return new (await import('./encodings.ts')).Recoder(encoding);
}

export function isNamedCompressed(fileName: string): boolean {
  return COMPRESSED.test(fileName);
}

export function withoutCompression(fileName: string): string {
  return fileName.replace(COMPRESSED, '');
}

export function formatByName(fileName: string): string | undefined {
  return EXTENSIONS.get(EXTENSION.exec(withoutCompression(fileName))?.[1].toLowerCase() ?? '');
}

export function formatBySignature(start: Buffer): string | undefined {
  const hex = start.toString('hex', 0, 16);
  return [...FORMATS].find(([, { signature }]) => signature?.test(hex))?.[0];
}

/** What a file's first bytes show, which outranks its name. `named` is what `formatOf` gives. */
export function formatByContent(start: Buffer, input: Input, named: string | undefined): string | undefined {
  const signed = formatBySignature(start);
  // A row of CSV may start with a cell of JSON, but a header does not.
  const mayBeJson =
    (input.fileFormat ?? input.csv.delimiter) === undefined &&
    (named === undefined || (named === 'csv' && input.csv.withHeader));
  return signed ?? (mayBeJson && JSON_START.test(start.toString('utf8', 0, SIGNATURE_BYTES)) ? 'json' : undefined);
}

/** The format that the config, the place or the name gives a file. Fail data is JSON Lines whatever the config says. */
export function formatOf(
  input: Input,
  file: { readonly name: string; readonly format?: string },
  isRepair: boolean,
): string | undefined {
  const byName = formatByName(file.name);
  if (isRepair && (byName === 'jsonl' || (byName === 'csv' && isSheetPath(file.name)))) return byName;
  const byPlace = EXTENSIONS.get(file.format ?? '');
  return input.fileFormat ?? byPlace ?? byName ?? [...FORMATS.keys()].find((name) => input[name as keyof Input]);
}

/** `person.jsonl.gz` and `person.snappy.parquet` give `person`. */
export function stemOf(fileName: string): string {
  return withoutCompression(fileName).replace(/(\.(snappy|gz|zstd|lz4)(?=\.parq))?\.[^./]+$/i, '');
}
