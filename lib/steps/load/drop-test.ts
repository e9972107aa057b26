import { ByteWriter } from '../../base/byte-writer.ts';
import type { Batch, Batcher } from '../../convert/batches.ts';
import type { Graph } from '../../nebula/graph.ts';
import { ERROR_CODES, type Failure, GraphError } from '../../nebula/graph-error.ts';

// A dropped connection says nothing of its cause. So the write in doubt takes turns with a control: another write of
// the same kind and round, which is harmless to send at any time. An outage drops the control too.

/** The drops in a row, with every control between them answered, for which a write is rejected. */
export const DROPS_TO_REJECT = 8;

export interface Suspect {
  readonly batch: Batch;
  readonly position: number;
  /** A write of the same form that the server has answered, if one is known. */
  readonly answered: number | undefined;
}

/**
 * Sends a write that has dropped the connection until the server answers it, and throws if that is a refusal. Returns
 * the last drop if the write alone is at fault. `beforeRequest` is awaited before each request.
 */
export async function testDrop(
  graph: Graph,
  batcher: Batcher,
  { batch, position, answered }: Suspect,
  beforeRequest: () => Promise<void>,
): Promise<GraphError | undefined> {
  const render = (at: number): Buffer => batcher.render(at, 1, new ByteWriter());
  const request = render(position);
  const { from, to } = batcher.peersOf(batch, position);
  const { row } = batcher.originOf(position);
  const others = Array.from({ length: to - from }, (_, at) => from + at).filter(
    (at) => batcher.originOf(at).row !== row,
  );
  const words = openingWords(request);
  let untried = [...others];
  // Every other write may be at fault too, so once each has had its turn, mere words have one.
  const nextControl = (): Buffer => {
    if (untried.length > 0) return render(untried.splice(Math.floor(Math.random() * untried.length), 1)[0]);
    untried = [...others];
    return answered === undefined ? words : render(answered);
  };
  let control = answered === undefined ? nextControl() : render(answered);

  const sendControls = async (count: number): Promise<GraphError | undefined> => {
    for (let sent = 0; sent < count; sent++) {
      await beforeRequest();
      const isAlone = control === words;
      // Mere words show less than a write does, so with them the server must not have gone away at all.
      const error = await errorOf(graph.execute(control, undefined, isAlone ? () => true : isDrop));
      if (error?.kind === 'dropped') return error;
      if (error && !isRefusal(error) && !(isAlone && error.code === ERROR_CODES.syntax)) throw error;
    }
    return undefined;
  };

  const backOff = graph.backOff();
  for (let drops = 0; ; ) {
    // Their number varies, so that a fault which recurs at a steady beat falls on a control.
    const outage = await sendControls(1 + (drops % 2));
    if (outage) {
      drops = 0;
      await backOff(outage);
      // It may be as much at fault as the suspect.
      control = nextControl();
    }
    await beforeRequest();
    const error = await errorOf(graph.execute(request, undefined, isDrop));
    if (error === undefined) return undefined;
    if (error.kind !== 'dropped') throw error;
    if (!outage && ++drops >= DROPS_TO_REJECT) return error;
  }
}

export function isDrop(failure: Failure): boolean {
  return failure.wasDropped === true;
}

/** Whether the server turned the request down for its rows or its size. */
export function isRefusal({ kind }: GraphError): boolean {
  return kind === 'bad-row' || kind === 'too-large';
}

/** The control where no other write will do, such as `INSERT VERTEX`. It is answered with a syntax error. */
function openingWords(request: Buffer): Buffer {
  return request.subarray(0, request.indexOf(' ', request.indexOf(' ') + 1));
}

export async function errorOf(request: Promise<unknown>): Promise<GraphError | undefined> {
  try {
    await request;
    return undefined;
  } catch (error) {
    if (error instanceof GraphError) return error;
    throw error;
  }
}
