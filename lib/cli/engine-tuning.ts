import { MIB } from '../base/units.ts';

/** About eight times V8's own. */
const INTERRUPT_BUDGET = 500_000;
/** A smaller job ends before much is optimized, and Node's own modules load more slowly once a flag has changed. */
const LEAST_BYTES = 4 * MIB;

/**
 * Makes V8 wait longer before it optimizes a function. The kernel does the work of each row, and optimizing all the code
 * that runs once for each file or statement costs more than it saves. It has been measured on Node 20 alone.
 */
export async function delayOptimizing(sourceBytes: number): Promise<void> {
  if (sourceBytes < LEAST_BYTES || !process.versions.node.startsWith('20.')) return;
  (await import('node:v8')).setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`);
}
