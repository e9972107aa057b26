import type { DeclaredColumn } from './model.ts';

/** Hive's names and their aliases. Its `int` has 32 bits, where nGQL's has 64. */
const SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  bool: ['bool', 'boolean'],
  int8: ['tinyint', 'byte', 'char', 'int8'],
  int16: ['smallint', 'short', 'int16'],
  int32: ['int', 'integer', 'int32'],
  int64: ['bigint', 'long', 'int64'],
  float: ['real', 'float'],
  double: ['double', 'decimal'],
  string: ['varchar', 'string', 'binary', 'int128'],
  date: ['date'],
  time: ['time'],
  datetime: ['datetime', 'timestamp'],
};
const CONTAINER = /^(array|list|vector|map|dictionary|row|struct)\s*<.+>$/is;
const COLUMN = /^(?:`([^`]+)`|([^:`]+?))\s*:\s*(.+)$/s;

/** Reads `ROW<id:int, tags:list<string>>`, or gives undefined. */
export function parseRowType(text: string): DeclaredColumn[] | undefined {
  const list = /^\s*(?:row|struct)\s*<(.+)>\s*$/is.exec(text)?.[1];
  const columns: DeclaredColumn[] = [];
  for (const item of splitItems(list ?? '')) {
    const [, quoted, bare, written = ''] = COLUMN.exec(item.trim()) ?? [];
    const [name, type] = [quoted ?? bare, propertyType(written)];
    if (type === undefined || columns.some((column) => column.name === name)) return undefined;
    columns.push({ name, type });
  }
  return columns;
}

function propertyType(written: string): string | undefined {
  // `char` alone is a byte, and `decimal` alone a double; with a size they are SQL's text and exact number.
  if (CONTAINER.test(written) || /^((var)?char|decimal)\s*\([\d, ]+\)$/i.test(written)) return 'string';
  return Object.keys(SPELLINGS).find((type) => SPELLINGS[type].includes(written.toLowerCase()));
}

/** Splits at the commas that are in no brackets. Unpaired brackets give one item that is no column. */
function splitItems(list: string): string[] {
  const items = [''];
  let depth = 0;
  for (const character of list) {
    if ('<('.includes(character)) depth++;
    if ('>)'.includes(character)) depth--;
    if (character === ',' && depth === 0) items.push('');
    else items[items.length - 1] += character;
  }
  return depth === 0 ? items : [''];
}
