import { posix } from 'node:path';
import { ConfigError } from '../base/errors.ts';
import type { ElementDefinition, Input, Source } from '../config/model.ts';
import { formatByName, isNamedCompressed, stemOf, withoutCompression } from '../formats/registry.ts';
import { harmfulNamesIn } from '../nebula/ngql/harmful-names.ts';
import type { SpaceSchema } from '../nebula/schema.ts';
import { layOut, spelledOutMapping } from './backwards/header.ts';
import { elementOf, joinOrder, refuseSelfMapping, toMember } from './backwards/members.ts';
import { RowBuilder } from './backwards/row-builder.ts';
import { recoded, rowFormat } from './formats/index.ts';
import type { RowFormat } from './formats/row-format.ts';
import { EXTENSIONS, type ExportFormat } from './formats/row-format.ts';
import type { TextLayout } from './formats/text.ts';
import { IMPORT_FILE, MANIFEST, staysInside } from './manifest.ts';

/** One file of an export. */
export interface ExportTable {
  readonly name: string;
  readonly rows: RowBuilder;
  readonly format: RowFormat;
  readonly isGzipped: boolean;
}

export interface TableSetting {
  readonly space: SpaceSchema;
  readonly elements: readonly ElementDefinition[];
  /** In place of each source's own. */
  readonly format?: ExportFormat;
  readonly text?: TextLayout;
}

/** The storage of these names is the key's, so a scan gives that in place of the property, or fails. */

/** The files that a config's sources read. Throws a ConfigError with all that has no inverse. */
export function planTables(sources: readonly Source[], setting: TableSetting): ExportTable[] {
  const problems: string[] = [];
  const names = new Set([MANIFEST, IMPORT_FILE]);
  const tables = mergeByPath(sources.map(unpacked)).flatMap((source): ExportTable[] => {
    try {
      const table = planTable(source, setting);
      if (names.has(table.name.toLowerCase())) {
        throw new ConfigError([`another file of the export is named ${table.name}; give the source another path`]);
      }
      names.add(table.name.toLowerCase());
      return [table];
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems.map((problem) => `${source.path}: ${problem}`));
      return [];
    }
  });
  if (problems.length > 0) throw new ConfigError(problems);
  return tables;
}

/** Export writes no archive and no workbook, so each of their tables is a file in a folder of that name. */
function unpacked(source: Source): Source {
  const { path, member, sheet } = source;
  const folder = path.replace(/\.(xls[xm]|zip|tar(\.\w+)?|tgz)$/i, '');
  if (folder === path && (member ?? sheet) === undefined) return source;
  const inner = [member?.replace(/\.xls[xm]$/i, ''), sheet].filter((name) => name !== undefined);
  const table = [folder, ...inner].join('/');
  return { ...source, path: formatByName(table) ? table : `${table}.csv` };
}

/** Sources that read one file in one way are the mappings of one row. */
function mergeByPath(sources: readonly Source[]): Source[] {
  const merged = new Map<string, Source>();
  for (const source of sources) {
    const key = JSON.stringify([source.path, source.csv, source.format, source.auto]);
    merged.set(key, { ...source, mappings: [...(merged.get(key)?.mappings ?? []), ...source.mappings] });
  }
  return [...merged.values()];
}

function planTable(source: Source, { space, elements: known, format: asked, text }: TableSetting): ExportTable {
  refuseSelfMapping(source);
  const elements = source.mappings.map((mapping) => elementOf(mapping, known, space.name));
  const reserved = harmfulNamesIn(elements).find(({ harm }) => harm === 'key-field');
  if (reserved)
    throw new ConfigError([
      `storage cannot scan a property named ${reserved.property}; leave its tag or edge type out`,
    ]);
  const own = source.fileFormat ?? formatByName(source.path) ?? 'csv';
  const kind = asked ?? own;
  if (kind !== 'csv' && kind !== 'jsonl' && kind !== 'xml' && kind !== 'spreadsheet' && kind !== 'text') {
    throw new ConfigError([`export does not write ${kind}; choose another format with --format`]);
  }
  const path = pathInside(source.path);
  const name = kind === own ? path : `${stemOf(path)}.${EXTENSIONS[kind]}`;
  const isGzipped = /\.gz(ip)?$/i.test(name);
  if (!isGzipped && isNamedCompressed(name))
    throw new ConfigError(['export compresses with gzip only; end the path in .gz']);

  const mappings = source.mappings.map((mapping, at) => spelledOutMapping(mapping, elements[at], source));
  const { header, located } = layOut(mappings, source);
  const input = writtenAs(source, name);
  const keys = header.map((column) => (kind === 'jsonl' && source.json?.columnsMap[column]) || column);
  const inUtf8 = rowFormat(kind, keys, input, text);
  const format = source.encoding && kind === own ? recoded(inUtf8, source.encoding) : inUtf8;
  const commaDelimited = kind !== 'csv' || (input.csv.delimiter ?? ',') === ',';
  const members = located.map((mapping, at) =>
    toMember(mapping, elements[at], { space, isExact: format.fidelity !== 'plain', commaDelimited }),
  );
  return { name, format, isGzipped, rows: new RowBuilder(joinOrder(members), header.length, format.fidelity) };
}

function writtenAs(source: Source, name: string): Input {
  const { csv, header } = source;
  if (header?.hasMeta) throw new ConfigError(['export does not write a second header row; remove hasMeta']);
  if (csv.escaped && Buffer.byteLength(csv.delimiter ?? ',') > 1) {
    throw new ConfigError(['export writes escaped CSV with a delimiter of one byte only; choose one']);
  }
  const delimiter = csv.delimiter ?? (/\.tsv$/i.test(withoutCompression(name)) ? '\t' : undefined);
  return { ...source, csv: { ...csv, delimiter, withHeader: csv.withHeader && !header?.isDeclared } };
}

/** A path that the source's own would match, or only its last part where that would lead out of the folder. */
function pathInside(path: string): string {
  const plain = posix.normalize(
    path
      .replace(/(^|\/)\*\*(?=\/)/g, '$1.')
      .replace(/\*+/g, 'export')
      .replace(/\?/g, '0')
      .replace(/\[([^\]])[^\]]*\]/g, '$1'),
  );
  if (staysInside(plain) && !path.includes('://')) return plain;
  const last = posix.basename(plain).replace(/[\\:]/g, '_');
  return staysInside(last) ? last : 'export.csv';
}
