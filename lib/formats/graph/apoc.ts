import type { ElementKind } from '../../config/model.ts';
import type { JsonRow, RowBatch } from '../format.ts';
import { framedRows, readRow } from '../json/document.ts';
import { END, type Framer, type Reads } from '../json/framer.ts';
import {
  BadRow,
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COLON,
  COMMA,
  OPEN_ARRAY,
  OPEN_OBJECT,
  skipSpaces,
  unexpected,
  valueEnd,
} from '../json/syntax.ts';
import { GRAPH_COLUMNS, propertyColumn, ROW_KINDS } from './rows.ts';

// What apoc.export.json writes. Values are moved as text of one character a byte, as parsing would round long integers.

type Members = ReadonlyMap<string, string>;

/** How its formats JSON and JSON_ID_AS_KEYS start. The other two are plain rows. */
const SECTIONS_START = /^\s*\{\s*"nodes"\s*:\s*(\[|\{\s*"[^"]*"\s*:)\s*\{\s*"type"\s*:\s*"node"\s*,\s*"id"\s*:\s*"/;
const NODE_KEYS = ['type', 'id', 'labels', 'properties'];
const RELATIONSHIP_KEYS = ['type', 'id', 'label', 'start', 'end', 'properties'];
const KINDS = new Map<string | undefined, ElementKind>([
  ['"node"', 'vertex'],
  ['"relationship"', 'edge'],
]);
const ROWS_TRIED = 20;

export function hasApocSections(start: string): boolean {
  return SECTIONS_START.test(start);
}

/** Judges a file by its first rows. Undefined if there are none yet. */
export function areApocRows(rows: RowBatch): boolean | undefined {
  let tried = 0;
  for (const { json } of rows) {
    if (isApocRow(json)) return true;
    if (++tried === ROWS_TRIED) break;
  }
  return tried > 0 ? false : undefined;
}

/** A node with only a type and an id shows nothing, as any table may have those two columns. */
function isApocRow(json: Buffer): boolean {
  try {
    const members = membersOf(json);
    const kind = KINDS.get(members.get('type'));
    const has = (key: string, opening: string): boolean => members.get(key)?.startsWith(opening) === true;
    if (kind === undefined || strayKey(members, kind) !== undefined) return false;
    return kind === 'edge' ? has('start', '{') && has('end', '{') : has('labels', '[') || has('properties', '{');
  } catch (error) {
    if (error instanceof BadRow) return false;
    throw error;
  }
}

/** Reads `{"nodes": ..., "rels": ...}`, where each is an array of rows or an object of rows by id. */
export function readApocSections(bytes: AsyncIterable<Buffer>): AsyncGenerator<JsonRow[]> {
  return framedRows(bytes, function* (framer, rows) {
    while ((yield* framer.peek()) !== END) yield* readEach(framer, () => readEach(framer, () => readRow(framer, rows)));
  });
}

/** Reads each value of an array or an object. */
function* readEach(framer: Framer, readValue: () => Reads<void>): Reads<void> {
  const isArray = yield* framer.accept(OPEN_ARRAY);
  if (!isArray) yield* framer.expect(OPEN_OBJECT, 'an array or an object of nodes or relationships');
  const close = isArray ? CLOSE_ARRAY : CLOSE_OBJECT;
  while (!(yield* framer.accept(close))) {
    if (!isArray) {
      yield* framer.value(false);
      yield* framer.expect(COLON, 'a colon');
    }
    yield* readValue();
    if ((yield* framer.peek()) !== close) yield* framer.expect(COMMA, 'a comma or a closing bracket');
  }
}

/** The flat row that a node or a relationship stands for. What a relationship repeats of its ends is left out. */
export function flatRow({ json, line }: JsonRow): JsonRow {
  try {
    return { json: Buffer.from(flatten(membersOf(json)), 'latin1'), line, original: json };
  } catch (error) {
    if (error instanceof BadRow) return { json, line, fault: error.reason };
    throw error;
  }
}

function flatten(members: Members): string {
  const kind = KINDS.get(members.get('type'));
  if (kind === undefined) throw new BadRow('its "type" is neither "node" nor "relationship"; correct it');
  const stray = strayKey(members, kind);
  if (stray !== undefined) {
    const key = JSON.stringify(Buffer.from(stray, 'latin1').toString().slice(0, 60));
    throw new BadRow(`its key ${key} is none that APOC writes; move it into "properties", or remove it`);
  }
  const inner = (key: string): Members => membersOf(Buffer.from(members.get(key) ?? '{}', 'latin1'));
  const own: [column: string, json: string | undefined][] =
    kind === 'vertex'
      ? [
          [GRAPH_COLUMNS.node, members.get('id')],
          [GRAPH_COLUMNS.labels, members.get('labels')],
        ]
      : [
          [GRAPH_COLUMNS.edge, members.get('id')],
          [GRAPH_COLUMNS.source, inner('start').get('id')],
          [GRAPH_COLUMNS.target, inner('end').get('id')],
          [GRAPH_COLUMNS.type, members.get('label')],
        ];
  for (const [name, json] of inner('properties')) own.push([propertyColumn({ kind, name }), json]);
  const cells = own.map(([column, json = 'null']) => `,"${column}":${json}`);
  return `{"${GRAPH_COLUMNS.kind}":"${ROW_KINDS[kind]}"${cells.join('')}}`;
}

function strayKey(members: Members, kind: ElementKind): string | undefined {
  const known = kind === 'vertex' ? NODE_KEYS : RELATIONSHIP_KEYS;
  return [...members.keys()].find((key) => !known.includes(key));
}

/** The keys keep their escapes. */
function membersOf(json: Buffer): Members {
  const members = new Map<string, string>();
  const start = skipSpaces(json, 0);
  if (json[start] !== OPEN_OBJECT) throw unexpected(json, start, 'an object');
  const member = (bytes: Buffer, _: number, keyStart: number, keyEnd: number, from: number, depth: number): number => {
    const key = bytes.toString('latin1', keyStart + 1, keyEnd - 1);
    if (members.has(key)) throw new BadRow(`the row has the key ${bytes.subarray(keyStart, keyEnd)} twice; keep one`);
    const end = valueEnd(bytes, from, depth);
    members.set(key, bytes.toString('latin1', from, end));
    return end;
  };
  const end = skipSpaces(json, valueEnd(json, start, 0, { member }));
  if (end < json.length) throw unexpected(json, end, 'the end of the line');
  return members;
}
