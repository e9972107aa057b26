import type { SourceObject } from '../../base/object-store.ts';
import type { Mapping, Source, Variable } from '../../config/model.ts';
import { macrosIn } from '../../config/path-macros.ts';
import { withoutCompression } from '../../formats/registry.ts';
import { type PathFacts, pathParts, readPath, TIME_FOLDER } from '../../sources/macros.ts';
import type { MappedTable } from '../mapped-table.ts';
import { rewriteValues, variablesOf } from '../visitor.ts';

/** What an object's name tells. It may have any folders in front, and after it a member, a sheet or the ending of fail data. */
export function factsOf({ path, macros }: Source, name: string): PathFacts {
  const segments = path.split('/');
  const first = segments.findIndex((segment) => macrosIn({ path: segment, macros }).length > 0);
  const tail = withoutCompression(segments.slice(first).join('/'));
  const read = (inner: string): PathFacts | undefined => readPath({ path: `**/${tail}*${inner}`, macros }, name);
  const facts = first < 0 ? undefined : (read('') ?? read('/**'));
  return facts ?? { macros: {}, parts: pathParts(name) };
}

/** Thousands of files may share one table. */
const variablesByTable = new WeakMap<MappedTable, readonly Variable[]>();

/** The variables that depend on the file, of those that the mappings read. */
export function fileVariablesIn(mappings: readonly Mapping[]): Variable[] {
  return [...new Set(mappings.flatMap(variablesOf))].filter((name) => !['line', 'row', 'jobStart'].includes(name));
}

/** The table with mappings of its own, if they read anything of this one file. Returns what is missing, if anything is. */
export function withFileValues(
  table: MappedTable,
  source: Source,
  { name, modifiedAt }: SourceObject,
  parameters: Readonly<Record<string, string>> = {},
): MappedTable | string {
  const { mappings } = table;
  const wanted = variablesByTable.get(table) ?? fileVariablesIn(mappings);
  variablesByTable.set(table, wanted);
  if (wanted.length === 0 && !mappings.some((mapping) => mapping.function)) return table;
  const { macros, parts, period } = factsOf(source, name);
  const iso = (time: number | undefined): string | undefined =>
    Number.isFinite(time) ? new Date(time as number).toISOString() : undefined;
  const named = Object.entries({ ...parameters, ...parts, ...macros }).map(([key, value]) => [
    `$${key.toLowerCase()}`,
    value ?? '',
  ]);
  const variables: Partial<Record<Variable, string>> = {
    ...Object.fromEntries(named),
    file: name,
    fileTime: iso(parts[TIME_FOLDER] ? Number(parts[TIME_FOLDER]) : modifiedAt),
    pathTime: iso(period?.from),
  };
  const missing = wanted.find((variable) => variables[variable] === undefined);
  if (missing?.startsWith('$'))
    return `{${missing}} is no parameter or macro, and the path has no folder ${missing.slice(1)}=...`;
  if (missing)
    return `${missing === 'pathTime' ? 'its path names' : 'its source gives it'} no time; take the time from elsewhere`;
  const own = (mapping: Mapping): Mapping => ({
    ...rewriteValues(mapping, { variables }),
    function: mapping.function && { ...mapping.function, file: name, parameters },
  });
  return { ...table, mappings: mappings.map(own) };
}
