import { quote } from '../../base/quote.ts';
import type { ItemType } from '../../config/model.ts';
import { readMap } from '../transforms/cypher.ts';

/** One cell of neo4j-admin's header, as in `name:type(group){option:value}`. */
export interface Entry {
  readonly column: number;
  readonly name: string;
  /** In lower case, with no brackets. */
  readonly type: string;
  readonly isArray: boolean;
  readonly group: string;
  /** By their names in lower case. */
  readonly options: ReadonlyMap<string, string>;
}

/** Neo4j stores every integer and every float in 64 bits. A point has no type here, as only some are geography. */
export const PROPERTY_TYPES: ReadonlyMap<string, string | undefined> = new Map(
  Object.entries({
    ...{ byte: 'int64', short: 'int64', int: 'int64', long: 'int64', float: 'double', double: 'double' },
    ...{ boolean: 'bool', char: 'string', string: 'string', duration: 'duration', point: undefined, vector: 'string' },
    ...{ date: 'date', time: 'time', localtime: 'time', datetime: 'datetime', localdatetime: 'datetime' },
  }),
);

const ID_WORDS = ['id', 'start_id', 'end_id'];
const WORDS = [...ID_WORDS, 'label', 'type', 'ignore'];
/** A type after an end's word means nothing. */
const ENTRY = /^(.*?)(?::\s*([\w+-]+)\s*(\[\])?\s*(?:\(([^()]*)\))?\s*(?:\{([^{}]*)\})?\s*(\[\])?)?$/s;
const TYPE_AFTER_END = /(?<=:(?:start|end)_id(?:\([^()]*\))?):\w+$/i;

export function isIdEntry(cell: string): boolean {
  return cell.includes(':') && ID_WORDS.includes(entryOf(cell, 0).type);
}

export function entryOf(cell: string, column: number): Entry {
  const [, name = '', type = 'string', brackets, group = '', options = '', late] =
    ENTRY.exec(cell.trim().replace(TYPE_AFTER_END, '')) ?? [];
  const isArray = (brackets ?? late) !== undefined;
  return {
    column,
    name: name.trim(),
    type: type.toLowerCase(),
    isArray,
    group: group.trim(),
    options: readMap(options),
  };
}

/** Reads the header's filled cells, or says what is wrong with one. */
export function readEntries(header: readonly string[]): Entry[] | string {
  const entries = header.flatMap((cell, column) => (cell.trim() === '' ? [] : entryOf(cell, column)));
  for (const { column, name, type } of entries.filter((entry) => !WORDS.includes(entry.type))) {
    const cell = quote(header[column].trim());
    if (/^(action|[+-]label|-property)$/.test(type))
      return `the column ${cell} changes what is in the graph, which only neo4j-admin's incremental import does; map the file in a config`;
    if (!PROPERTY_TYPES.has(type))
      return `the column ${cell} has no known type; write name:type or name:type[], with ${[...PROPERTY_TYPES.keys()].join(', ')}`;
    if (name === '') return `the column ${cell} names no property; name one, or write :IGNORE`;
  }
  return entries;
}

/** Items that JSON has no type for stay text. */
export function itemTypeOf({ type }: Entry): ItemType {
  const own = type === 'vector' ? 'double' : PROPERTY_TYPES.get(type);
  return own === 'int64' || own === 'double' || own === 'bool' ? own : 'string';
}
