export const MAX_ROWS = 1_048_576;
export const MAX_COLUMNS = 16_384;

const BEFORE_A = 0x40;
const LETTERS = 26;

/** The column of a name such as `AB12`, counted from 0. */
export function columnOf(name: string): number {
  let column = 0;
  for (let at = 0; name.charCodeAt(at) > BEFORE_A; at++) column = column * LETTERS + (name.charCodeAt(at) & 0x1f);
  return column - 1;
}

export function cellName(column: number, row: number): string {
  const letters = (at: number): string =>
    at < 0 ? '' : letters(Math.floor(at / LETTERS) - 1) + String.fromCharCode(BEFORE_A + 1 + (at % LETTERS));
  return `${letters(column)}${row}`;
}
