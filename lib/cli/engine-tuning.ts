/** About eight times V8's own. */
const INTERRUPT_BUDGET = 500_000;

let isTuned = false;

/**
 * Makes V8 wait longer before it optimizes a function. The kernel does the work of each row, and optimizing all the code
 * that runs once for each statement costs more than it saves. Node's own modules load more slowly once a flag has
 * changed, so this is called when a job is under way.
 */
export function delayOptimizing(): void {
  if (isTuned) return;
  isTuned = true;
  // Later releases lack the flag, and have a cheaper compiler for such code.
  if (process.versions.node.startsWith('20.'))
    void import('node:v8').then(({ setFlagsFromString }) =>
      setFlagsFromString(`--interrupt-budget=${INTERRUPT_BUDGET}`),
    );
}
