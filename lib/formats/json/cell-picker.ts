import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import type { ByteWriter } from '../../base/byte-writer.ts';
import { BACKSLASH, LF, QUOTE } from '../../base/bytes.ts';
import { ABSENT_CELL, BAD_ROW_CELL, NULL_CELL, writeEscapedCell } from '../csv/escaped.ts';
import { FormatError, type JsonRow, type ReadOptions, WHOLE_ROW } from '../format.ts';
import { FastPicker, type PickedKey, type PickerProgram } from './fast-picker.ts';
import { ColumnPaths, type KeyTarget } from './keys.ts';
import type { LineCursor } from './lines.ts';
import { MAX_COLUMNS } from './picker-layout.ts';
import {
  BadRow,
  COMMA,
  compact,
  OPEN_ARRAY,
  OPEN_OBJECT,
  skipSpaces,
  unexpected,
  type Visitor,
  valueEnd,
} from './syntax.ts';

/** A file with fewer rows is read before the fast picker would be ready. */
const FEW_ROWS = 64;
/** Past this many, the keys of an object are data, and remembering them would only fill memory. */
const MAX_REMEMBERED_KEYS = 2000;
/** How export writes what is not text. */
const EXACT_BYTES = /^\{"\$hex":"([\da-f]*)"\}$/;
const SCALAR = /^ *(-?[\d.,]+(e[+-]?\d+)?|true|false|null|nan|-?infinity) *$/i;
const LONGEST_SCALAR = 32;
const LOWER_N = 0x6e;
const POINT = 0x2e;

/** A key as rows spell it, at one place in them. */
interface Key extends KeyTarget {
  readonly path: string;
  readonly spelling: Buffer;
  inner?: Place;
}

/** An object or array that rows have. Rows tend to list its keys in one order, so the last order is tried first. */
interface Place {
  readonly prefix: string;
  readonly lastOrder: Key[];
  readonly known: Map<string, Key>;
}

/** Turns JSON rows into records of escaped CSV, with a cell for each wanted path. */
export class CellPicker implements Visitor {
  /** The columns that some row has had. */
  readonly seen: boolean[] = [];
  /** The columns in which a string spells what would otherwise be taken for a number, a bool or NULL. */
  readonly quotesScalars: boolean[] = [];
  /** The columns in which some cell was a number with a decimal point. */
  readonly hasFractions: boolean[] = [];
  readonly #reading: ReadOptions;
  readonly #wholeRow: number;
  readonly #columns: ColumnPaths;
  readonly #starts = new Int32Array(MAX_COLUMNS);
  readonly #ends = new Int32Array(MAX_COLUMNS);
  /** The key that fills each column in this row. */
  readonly #holders: (Key | undefined)[];
  #root = newPlace('');
  #place = this.#root;
  /** Set when a row added a column that changes what its keys mean. */
  #isStale = false;
  /** The first row that could not be read, and why. */
  firstFault: string | undefined;
  /** How many rows are yet to be read here before the fast picker is told what they showed. */
  #untilProgram = FEW_ROWS;
  /** Absent while it would be out of date. */
  #program: PickerProgram | undefined;

  constructor(reading: ReadOptions) {
    this.#reading = reading;
    this.#wholeRow = reading.paths.indexOf(WHOLE_ROW);
    this.#columns = new ColumnPaths(reading.paths);
    this.#holders = reading.paths.map(() => undefined);
    this.#limitColumns();
  }

  /** Those that were asked for and then, if all are wanted, the other keys in the order in which they came. */
  get paths(): readonly string[] {
    return this.#columns.paths;
  }

  /** Appends a record for each line of valid UTF-8 that the fast picker takes, moves past them, and counts them. */
  writePlainLines(text: Buffer, cursor: LineCursor, most: number, out: ByteWriter): number {
    const fast = this.#fastPicker();
    if (fast === undefined) return 0;
    cursor.at = fast.pickLines(text, cursor.at, most, out);
    cursor.line += fast.rows;
    return fast.rows;
  }

  /** Appends exactly one record. */
  write(row: JsonRow, out: ByteWriter): void {
    const fast = row.fault === undefined ? this.#fastPicker() : undefined;
    if (!(fast && isUtf8(row.json) && fast.pickRow(row.json, out))) this.writeSlowly(row, out);
  }

  /** The same, for a row that the fast picker has declined. */
  writeSlowly({ json, line, fault }: JsonRow, out: ByteWriter): void {
    const start = out.length;
    this.#untilProgram--;
    try {
      if (fault !== undefined) throw new BadRow(fault);
      this.#findCells(json);
      this.#writeCells(json, out);
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      this.firstFault ??= `line ${line}: ${error.reason}`;
      const reason = Buffer.from(error.reason);
      out.length = start;
      out.ascii(`${BAD_ROW_CELL},`);
      writeEscapedCell(reason, 0, reason.length, COMMA, out);
    }
    out.byte(LF);
  }

  noteFraction(column: number): void {
    this.hasFractions[column] = true;
    this.#learn();
  }

  member(bytes: Buffer, position: number, keyStart: number, keyEnd: number, start: number, depth: number): number {
    const place = this.#place;
    let key = place.lastOrder[position];
    if (key === undefined || !isSpelt(key.spelling, bytes, keyStart, keyEnd)) {
      key = this.#lookUp(place, bytes.subarray(Math.max(keyStart, 0), Math.max(keyEnd, 0)), position);
    }
    if (key.leadsOn) this.#place = key.inner ??= newPlace(`${key.path}.`);
    const end = valueEnd(bytes, start, depth, key.leadsOn ? this : undefined);
    this.#place = place;
    for (const column of key.columns) {
      const holder = this.#holders[column];
      if (holder !== undefined && !this.#winsOver(key, holder)) continue;
      this.#holders[column] = key;
      this.#starts[column] = start;
      this.#ends[column] = end;
    }
    return end;
  }

  #fastPicker(): FastPicker | undefined {
    if (this.#untilProgram > 0 || this.#isStale || this.#wholeRow >= 0) return undefined;
    const { keepsStrings = false, input } = this.#reading;
    this.#program ??= {
      keys: this.#plainKeys(this.#root),
      watchesStrings: this.paths.map((_, column) => keepsStrings && !this.quotesScalars[column]),
      watchesFractions: this.paths.map((_, column) => !this.hasFractions[column]),
      maxRowBytes: input.csv.maxRecordBytes,
      takesObjects: !input.csv.escaped,
    };
    return FastPicker.for(this.#program);
  }

  /** Those of an object that can teach nothing more. */
  #plainKeys(place: Place | undefined): PickedKey[] {
    return [...(place?.known.values() ?? [])]
      .filter(
        ({ spelling, columns }) => spelling.length > 0 && columns.length <= 1 && columns.every((at) => this.seen[at]),
      )
      .map(({ spelling, columns, leadsOn, inner }) => ({
        spelling,
        column: columns[0],
        inner: leadsOn ? this.#plainKeys(inner) : undefined,
      }));
  }

  /** Where each row has something new, the program is made again only now and then. */
  #learn(): void {
    if (this.#program === undefined) return;
    this.#untilProgram = this.#program.keys.length >> 2;
    this.#program = undefined;
  }

  #findCells(json: Buffer): void {
    if (json.length > this.#reading.input.csv.maxRecordBytes) {
      throw new BadRow('the row is longer than csv.maxRecordBytes allows; raise that setting, or check json.rowsField');
    }
    const start = skipSpaces(json, 0);
    if (json[start] !== OPEN_OBJECT && json[start] !== OPEN_ARRAY) throw unexpected(json, start, 'an object');
    do {
      if (this.#isStale) this.#root = newPlace('');
      this.#isStale = false;
      this.#place = this.#root;
      this.#holders.fill(undefined);
      const end = skipSpaces(json, valueEnd(json, start, 0, this));
      if (end < json.length) throw unexpected(json, end, 'the end of the line');
    } while (this.#isStale);
  }

  /** `spelling` is empty for an item of an array. */
  #lookUp(place: Place, spelling: Buffer, position: number): Key {
    const id = spelling.length > 0 ? spelling.toString('latin1') : String(position);
    let key = place.known.get(id);
    if (key === undefined) {
      const isRoot = place === this.#root;
      const declared = isRoot ? this.#reading.input.columns?.[position]?.name : undefined;
      const path = place.prefix + (spelling.length > 0 ? JSON.parse(spelling.toString()) : (declared ?? position));
      if (isRoot && this.#reading.wantsAll && this.#columns.targetOf(path).columns.length === 0) this.#addColumn(path);
      key = { ...this.#columns.targetOf(path), path, spelling: Buffer.from(spelling) };
      if (place.known.size < MAX_REMEMBERED_KEYS) {
        place.known.set(id, key);
        this.#learn();
      }
    }
    if (position < MAX_REMEMBERED_KEYS) place.lastOrder[position] = key;
    return key;
  }

  /** Settles two keys of one row that fill one column. */
  #winsOver(key: Key, holder: Key): boolean {
    if (this.#reading.wantsAll && key.path !== holder.path && !this.#isStale) {
      // Keys that differ only in case share a column until some row has both.
      this.#addColumn(key.isExact ? holder.path : key.path);
      this.#isStale = true;
    }
    if (this.#isStale || key.isExact !== holder.isExact) return key.isExact;
    throw new BadRow(`the row has the key ${JSON.stringify(key.path.slice(0, 100))} twice; keep one`);
  }

  #addColumn(path: string): void {
    this.#columns.add(path);
    this.#learn();
    this.#limitColumns();
    this.#holders.push(undefined);
  }

  #limitColumns(): void {
    if (this.paths.length <= MAX_COLUMNS) return;
    throw new FormatError(`its rows have more than ${MAX_COLUMNS} different keys; list the props that are wanted`);
  }

  #writeCells(json: Buffer, out: ByteWriter): void {
    const start = out.length;
    const isText = isUtf8(json);
    const count = this.paths.length;
    if (count === 0) throw new BadRow('the row has no keys');
    for (let column = 0; column < count; column++) {
      if (column > 0) out.byte(COMMA);
      if (column === this.#wholeRow) {
        this.seen[column] = true;
        out.ascii(
          createHash('sha256')
            .update(compact(json, 0, json.length))
            .digest('hex')
            .slice(0, 32),
        );
        continue;
      }
      if (this.#holders[column] === undefined) {
        out.ascii(ABSENT_CELL);
        continue;
      }
      if (!this.seen[column]) this.#learn();
      this.seen[column] = true;
      if (isText || isUtf8(json.subarray(this.#starts[column], this.#ends[column]))) this.#writeCell(json, column, out);
      else this.#writeBinary(json.subarray(this.#starts[column], this.#ends[column]), column, out);
    }
    // As a record of only delimiters, it would not be counted.
    if (out.length - start < count) throw new BadRow('every value that is read from the row is empty');
  }

  #writeCell(json: Buffer, column: number, out: ByteWriter): void {
    const start = this.#starts[column];
    const end = this.#ends[column];
    const first = json[start];
    if (first === LOWER_N) out.ascii(NULL_CELL);
    else if (first === OPEN_OBJECT || first === OPEN_ARRAY) {
      const text = compact(json, start, end);
      const digits = this.#reading.input.csv.escaped ? EXACT_BYTES.exec(text.toString())?.[1] : undefined;
      writeBytes(digits !== undefined && digits.length % 2 === 0 ? Buffer.from(digits, 'hex') : text, out);
    } else if (first !== QUOTE) {
      if (!this.hasFractions[column] && holds(json, start, end, POINT)) this.noteFraction(column);
      out.copy(json, start, end);
    } else if (holds(json, start, end, BACKSLASH)) {
      const text: string = JSON.parse(json.toString('utf8', start, end));
      if (/\p{Cs}/u.test(text)) throw this.#notText(column);
      writeBytes(Buffer.from(text), out);
    } else if (end - start > 2) {
      if (this.#reading.keepsStrings && !this.quotesScalars[column] && spellsScalar(json, start + 1, end - 1)) {
        this.quotesScalars[column] = true;
        this.#learn();
      }
      // An empty string stays an empty cell, which is no id, and is NULL in a number.
      writeEscapedCell(json, start + 1, end - 1, COMMA, out);
    }
  }

  #writeBinary(value: Buffer, column: number, out: ByteWriter): void {
    if (value[0] !== QUOTE || !this.#reading.binaryPaths?.includes(this.paths[column])) throw this.#notText(column);
    writeBytes(Buffer.from(JSON.parse(value.toString('latin1')), 'latin1'), out);
  }

  #notText(column: number): BadRow {
    const { encoding } = this.#reading.input;
    const name = JSON.stringify(this.paths[column].slice(0, 100));
    return new BadRow(
      `${name} is not valid ${encoding ?? 'Unicode'} text; fix the value, check the encoding setting or, for bytes, add the transform toHex`,
    );
  }
}

function newPlace(prefix: string): Place {
  return { prefix, lastOrder: [], known: new Map() };
}

function isSpelt(spelling: Buffer, bytes: Buffer, start: number, end: number): boolean {
  if (spelling.length !== end - start) return false;
  for (let at = 0; at < spelling.length; at++) if (spelling[at] !== bytes[start + at]) return false;
  return true;
}

function holds(bytes: Buffer, start: number, end: number, byte: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] === byte) return true;
  return false;
}

function spellsScalar(bytes: Buffer, start: number, end: number): boolean {
  return end - start <= LONGEST_SCALAR && SCALAR.test(bytes.toString('latin1', start, end));
}

function writeBytes(bytes: Buffer, out: ByteWriter): void {
  writeEscapedCell(bytes, 0, bytes.length, COMMA, out);
}
