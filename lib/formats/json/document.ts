import { peek } from '../../base/streams.ts';
import { type JsonRow, MisfitError, type ReadOptions, type RowBatch, type StreamFormat } from '../format.ts';
import { refuseByColumn } from './by-column.ts';
import { END, Framer, type Reads } from './framer.ts';
import { jsonLines } from './lines.ts';
import { CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT, onOneLine } from './syntax.ts';

const SAMPLE_BYTES = 64 * 1024;
/** Spark and others write JSON Lines under the name .json. No indented document has a second line like the first. */
const OBJECT_A_LINE = /^\s*\{[^\r\n]*[\r\n]+\{/;
const KEYS_SHOWN = 20;

/** An array of rows, at the root or at a path, or rows one after another. */
export const json: StreamFormat = {
  isText: true,
  keepsOwnText: true,

  async *read(stream: AsyncIterable<Buffer>, reading: ReadOptions): AsyncGenerator<RowBatch> {
    const path = reading.input.json?.rowsPath;
    const { start, bytes } = await peek(stream, SAMPLE_BYTES);
    if (path === undefined && OBJECT_A_LINE.test(start.toString('latin1', 0, SAMPLE_BYTES))) {
      return yield* jsonLines.read(bytes, reading);
    }
    yield* framedRows(bytes, (framer, rows) => readDocuments(framer, path, reading.paths, rows));
  },

  readMessage: jsonLines.readMessage,
};

/** Feeds a file to a reader of its values, and hands on the rows that it has found after each piece. */
export async function* framedRows(
  bytes: AsyncIterable<Buffer>,
  read: (framer: Framer, rows: JsonRow[]) => Reads<void>,
): AsyncGenerator<JsonRow[]> {
  const rows: JsonRow[] = [];
  const reader = read(new Framer(), rows);
  reader.next();
  for await (const piece of bytes) {
    reader.next(piece);
    yield rows.splice(0);
  }
  reader.next(undefined);
  yield rows;
}

function* readDocuments(
  framer: Framer,
  path: readonly string[] | undefined,
  columnPaths: readonly string[],
  rows: JsonRow[],
): Reads<void> {
  for (let [first, count] = [yield* framer.peek(), 0]; first !== END; first = yield* framer.peek(), count++) {
    if (path !== undefined || first !== OPEN_OBJECT) yield* descend(framer, path ?? [], 0, rows);
    else {
      yield* readRow(framer, rows);
      const { json } = rows[rows.length - 1];
      if (count === 0 && (yield* framer.peek()) === END) refuseByColumn(json, columnPaths);
    }
  }
}

export function* readRow(framer: Framer, rows: JsonRow[]): Reads<void> {
  yield* framer.peek();
  const { line } = framer;
  rows.push({ line, json: onOneLine(yield* framer.value(true)) });
}

/** Reads the value that the first `depth` keys of the path lead to. */
function* descend(framer: Framer, path: readonly string[], depth: number, rows: JsonRow[]): Reads<void> {
  if (depth === path.length) return yield* readArray(framer, rows);
  yield* framer.expect(OPEN_OBJECT, `an object with the key ${JSON.stringify(path[depth])} of json.rowsField`);
  const others: string[] = [];
  let isFound = false;
  while (!(yield* framer.accept(CLOSE_OBJECT))) {
    const key = keyText(yield* framer.value(true));
    yield* framer.expect(COLON, 'a colon');
    if (key === path[depth]) {
      isFound = true;
      yield* descend(framer, path, depth + 1, rows);
    } else {
      if (others.length < KEYS_SHOWN) others.push(JSON.stringify(key.slice(0, 60)));
      yield* framer.value(false);
    }
    if ((yield* framer.peek()) !== CLOSE_OBJECT) yield* framer.expect(COMMA, 'a comma or }');
  }
  if (isFound) return;
  const wanted = JSON.stringify(path.slice(0, depth + 1).join('.'));
  throw new MisfitError(`it has no ${wanted}, only ${others.join(', ') || 'an empty object'}; check json.rowsField`);
}

function* readArray(framer: Framer, rows: JsonRow[]): Reads<void> {
  yield* framer.expect(OPEN_ARRAY, 'an array of rows (see json.rowsField)');
  while (!(yield* framer.accept(CLOSE_ARRAY))) {
    yield* readRow(framer, rows);
    if (!(yield* framer.accept(COMMA))) return yield* framer.expect(CLOSE_ARRAY, 'a comma or ]');
  }
}

function keyText(key: Buffer): string {
  try {
    return String(JSON.parse(key.toString()));
  } catch {
    return key.toString();
  }
}
