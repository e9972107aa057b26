import { type Context, chosenSpace } from './engine/context.ts';
import { execute } from './engine/execute.ts';
import { indexReadsOf } from './engine/insert.ts';
import { evaluateKey } from './engine/keys.ts';
import { checkRequestSize, parseRequest } from './ngql/parse.ts';
import { isWrite, type KeyExpression, type Write } from './ngql/statement.ts';
import { rowsByStatement } from './row-count.ts';
import type { SandboxOptions } from './types.ts';
import { partitionOf } from './values/hash.ts';
import type { Bytes, ResultSet } from './values/value.ts';

const WRITE = /(?:INSERT|UPSERT|DELETE|UPDATE(?!\s+CONFIGS))\b/;
const HEAD = new RegExp(`^\\s*(USE\\s+(?:\`[^\`]*\`|\\w+)\\s*;)?\\s*(?:(FETCH)\\b|${WRITE.source})`, 'i');
const WRITE_AFTER_SEMICOLON = new RegExp(`^;\\s*${WRITE.source}`, 'i');
const PEEK_BYTES = 256;
const SEMICOLON = 0x3b;

/** A few bytes from an offset in one piece, running on into the next. */
function peek(pieces: Buffer[], at: number, offset: number, length: number): Bytes {
  const bytes = pieces[at].toString('latin1', offset, offset + length);
  return bytes.length < length && at + 1 < pieces.length
    ? bytes + peek(pieces, at + 1, 0, length - bytes.length)
    : bytes;
}

/** Found by a native search, and so fooled by a string that holds a semicolon and then a write's first word. */
function countWritesAfterSemicolons(pieces: Buffer[]): number {
  let count = 0;
  for (const [at, piece] of pieces.entries()) {
    for (let found = piece.indexOf(SEMICOLON); found >= 0; found = piece.indexOf(SEMICOLON, found + 1)) {
      if (WRITE_AFTER_SEMICOLON.test(peek(pieces, at, found, 24))) count++;
    }
  }
  return count;
}

/** The aliases at the end of a FETCH, for clients that find their columns by name. */
function aliasesOf(pieces: Buffer[]): Bytes[] {
  const tail = pieces
    .slice(-2)
    .map((piece: Buffer): Bytes => piece.toString('latin1', Math.max(0, piece.length - PEEK_BYTES)))
    .join('');
  const clause = tail.split(/\bYIELD\b/i).at(-1) ?? '';
  return Array.from(clause.matchAll(/\bAS\s+`?(\w+)/gi), (match: RegExpExecArray): Bytes => match[1]);
}

function keysOf(write: Write): KeyExpression[] {
  if (write.type === 'insert') return write.rows.map(({ key }: { key: KeyExpression }): KeyExpression => key);
  return write.type === 'update' ? [write.key] : write.keys;
}

function countParsed(context: Context, write: Write): void {
  const space = chosenSpace(context.session.space);
  const keys = keysOf(write);
  const partitions = new Set<number>();
  for (const key of keys) {
    const { id, dst } = evaluateKey(context, space, key, 'write');
    for (const vid of dst === undefined ? [id] : [id, dst])
      partitions.add(partitionOf(vid, space.definition.partitions));
  }
  context.onWrite?.(keys.length, partitions.size, write.type === 'insert' ? indexReadsOf(context, space, write) : 0);
}

/**
 * Answers a request that starts with a write or a FETCH, after at most a USE, from its first bytes alone. Returns
 * undefined for any other request, which must then be run.
 */
export function discard(
  context: Context,
  pieces: Buffer[],
  options: SandboxOptions,
): { result?: ResultSet } | undefined {
  const head = pieces.length > 0 && HEAD.exec(peek(pieces, 0, 0, PEEK_BYTES));
  if (!head) return undefined;
  const [, use, fetch] = head;
  checkRequestSize(pieces.reduce((bytes: number, piece: Buffer): number => bytes + piece.length, 0));
  if (use) execute(context, parseRequest(use));
  if (options.count) {
    for (const statement of parseRequest(Buffer.concat(pieces).toString('latin1'))) {
      if (isWrite(statement)) countParsed(context, statement);
      else if (statement.type === 'fetch') context.onLookUp?.(statement.keys.length);
    }
  }
  if (fetch) return { result: { columns: aliasesOf(pieces), rows: [] } };
  if (options.count) return {};
  if (options.rowDelayMicroseconds) {
    for (const rows of rowsByStatement(pieces).slice(use ? 1 : 0)) context.onWrite?.(rows, 0);
  } else {
    for (let left = countWritesAfterSemicolons(pieces) + (use ? 0 : 1); left > 0; left--) context.onWrite?.(0, 0);
  }
  return {};
}
