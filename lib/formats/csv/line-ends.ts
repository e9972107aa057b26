import { CR, LF, wholeLines } from '../../base/bytes.ts';
import { type Dialect, Scanner } from './scanner.ts';

const SAMPLE_RECORDS = 100;
const GLANCE_BYTES = 1024;

/** Whether the start of a file shows that its lines end in LF or CRLF, and not in a lone CR. */
export function endsLinesWithLf(sample: Buffer, isWholeFile: boolean, dialect: Dialect): boolean {
  // With no CR the first record decides, so the rest need not be copied.
  const isPlain = sample.length > GLANCE_BYTES && !sample.includes(CR);
  if (isPlain && endsLinesWithLf(sample.subarray(0, GLANCE_BYTES), false, dialect)) return true;
  const bytes = Buffer.from(isWholeFile ? sample : wholeLines(sample));
  const scanner = new Scanner({ ...dialect, keepsCr: false }).reset(bytes, 1, isWholeFile);
  const widths: number[] = [];
  let [feeds, returns] = [0, 0];
  while (widths.length < SAMPLE_RECORDS && scanner.next()) {
    const last = scanner.position > scanner.end ? bytes[scanner.position - 1] : undefined;
    if (last === LF && widths.length === 0) return true;
    if (last === LF) feeds++;
    if (last === CR) returns++;
    widths.push(scanner.cellCount);
  }
  // The first CR may be in a cell, and an editor may have put a last LF on a file of CR lines.
  return feeds > 0 && (feeds >= returns || widths.slice(1, returns).some((width) => width !== widths[0]));
}
