import { printable } from '../../base/quote.ts';
import type { CellFault } from './cell-writer.ts';

const SHOWN_CHARACTERS = 60;

/** A fault whose message starts with the value, cut short and safe to print. */
export function fault(code: string, value: string, problem: string): CellFault {
  const isShort = value.length <= SHOWN_CHARACTERS;
  const head = isShort ? value : [...value.slice(0, SHOWN_CHARACTERS * 2)].slice(0, SHOWN_CHARACTERS).join('');
  return { code, message: `"${printable(head)}${head.length < value.length ? '...' : ''}" ${problem}` };
}

export function isFault<Value>(result: Value | CellFault): result is CellFault {
  return typeof result === 'object' && result !== null && 'code' in result;
}
