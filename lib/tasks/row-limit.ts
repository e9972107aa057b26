import { wholeLines } from '../formats/bytes.ts';
import { type Dialect, Scanner } from '../formats/scanner.ts';
import type { JobFile } from '../job/plan.ts';
import { type InputPlace, readInput } from './input-bytes.ts';

const WINDOW_BYTES = 1024 * 1024;

/** Where a file's first `limit` rows end. */
export async function endOfRows(place: InputPlace, file: JobFile, dialect: Dialect, limit: number): Promise<number> {
  const scanner = new Scanner(dialect);
  let [start, left, length] = [file.dataStart, limit, WINDOW_BYTES];
  while (left > 0 && start < file.size) {
    const isFinal = start + length >= file.size;
    const window = await readInput(place, file, { start, end: Math.min(start + length, file.size) });
    scanner.reset(isFinal ? window : wholeLines(window), 1, isFinal);
    while (left > 0 && scanner.next()) left--;
    start += scanner.position;
    length = scanner.position === 0 ? 2 * length : WINDOW_BYTES;
  }
  return start;
}
