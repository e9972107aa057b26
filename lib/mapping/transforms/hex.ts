import { fault } from '../values/faults.ts';
import type { Step } from './step.ts';

export const hex: Step = (value) => {
  const digits = value
    .toString()
    .trim()
    .replace(/^(0x|\\x)/i, '');
  if (digits.length % 2 === 0 && !/[^\da-f]/i.test(digits)) return Buffer.from(digits, 'hex');
  return fault('not-hex', value.toString(), 'is not hex; write two digits from 0 to f for each byte');
};
