import { isUtf8 } from 'node:buffer';
import { type Cell, EMPTY_ID, NOTHING, type RowFormat } from './row-format.ts';

const BARE = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?)$/;

function json(cell: Exclude<Cell, undefined>): string {
  if (cell === null) return 'null';
  if (typeof cell === 'string') return BARE.test(cell) ? cell : JSON.stringify(cell);
  return cell !== EMPTY_ID && isUtf8(cell) ? JSON.stringify(cell.toString()) : `{"$hex":"${cell.toString('hex')}"}`;
}

export function jsonLines(header: readonly string[]): RowFormat {
  const keys = header.map((name) => `${JSON.stringify(name)}:`);
  return {
    fidelity: 'exact',
    start: NOTHING,
    end: NOTHING,
    write(cells, out) {
      const members = cells.flatMap((cell, at) => (cell === undefined ? [] : keys[at] + json(cell)));
      out.copy(Buffer.from(`{${members.join(',')}}\n`));
      return undefined;
    },
  };
}
