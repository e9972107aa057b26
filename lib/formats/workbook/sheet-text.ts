import { counted } from '../../base/counts.ts';
import type { Member } from '../archive/member.ts';
import { MergedCells } from './merges.ts';
import { sheetCell } from './sheet-csv.ts';
import { type SheetRow, SheetRows, type WorkbookParts } from './sheet-rows.ts';
import { parseInSteps } from './xml-part.ts';

export interface SheetOptions {
  readonly delimiter: string;
  /** Absent: a point. */
  readonly decimal?: string;
  /** The rows past this many are not needed. */
  readonly limit?: number;
  /** Takes a sentence for each way in which the sheet is not read plainly. */
  note(sentence: string): void;
}

/** The first rows show how wide the table is, and whether its long integers are whole. */
const HEAD_ROWS = 1000;
/** A sheet that states more spare columns than this has only formatted them. */
const MAX_SPARE_COLUMNS = 64;
const PIECE_CHARACTERS = 256 * 1024;

/** A sheet as CSV with a line for each row, in pieces of whole lines. An empty sheet gives none. */
export async function* sheetText(
  sheet: Member,
  workbook: WorkbookParts,
  options: SheetOptions,
): AsyncGenerator<Buffer> {
  const { delimiter, decimal, limit = Infinity, note } = options;
  const merges = await MergedCells.read(sheet);
  const reader = new SheetRows(workbook, decimal);
  let [width, line, count, filled] = [0, 1, 0, 0];

  function* linesOf(rows: readonly SheetRow[]): Generator<Buffer> {
    if (count === 0) {
      width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
      if (reader.statedWidth <= width + MAX_SPARE_COLUMNS) width = Math.max(width, reader.statedWidth);
    }
    let text = '';
    for (const { number, cells } of rows) {
      if (merges.fill(number, cells)) filled++;
      if (number > line) text += '\n'.repeat(number - line);
      for (let at = 0, end = Math.max(width, cells.length); at < end; at++) {
        text += sheetCell(cells[at] ?? '', delimiter) + (at + 1 < end ? delimiter : '\n');
      }
      [line, count] = [number + 1, count + 1];
      if (text.length < PIECE_CHARACTERS) continue;
      yield Buffer.from(text);
      text = '';
    }
    if (text !== '') yield Buffer.from(text);
  }

  for await (const _ of parseInSteps(sheet, reader)) {
    yield* linesOf(reader.take(count === 0 ? HEAD_ROWS : 0));
    if (count > limit + HEAD_ROWS) break;
  }
  yield* linesOf(reader.take(0));
  reader.refuseStandIns();
  const { errors } = reader;
  if (filled > 0) note(`Cells that are merged down give their values to ${counted(filled, 'row')} below them.`);
  if (errors.count > 0)
    note(`It has an error in ${counted(errors.count, 'cell')}, such as ${errors.first}, which is read as that text.`);
}
