import { setImmediate } from 'node:timers/promises';
import type { TaskEnvironment } from '../../engine/context.ts';
import { FormatError } from '../../formats/format.ts';
import type { Segment } from './staging.ts';

/** Small enough for a task to hold a few, and large enough that a job's plan can list them all. */
export const SEGMENT_BYTES = 16 * 1024 * 1024;

const ADVICE = 'split it into smaller files, or load it with "graphdrop run"';

export function tooLargeToStage(most: number, state: 'compressed' | 'inflated'): string {
  return `it is over ${most / 1e9} GB ${state}, which is more than one task can stage; ${ADVICE}`;
}

export function stoppedStaging(): FormatError {
  return new FormatError(`staging was stopped, or ran out of time; if so, ${ADVICE}`);
}

/** Stores one object's staged bytes, and stops at what one task cannot finish. */
export class SegmentWriter {
  readonly segments: Segment[] = [];
  readonly #place: TaskEnvironment;
  readonly #prefix: string;

  /** `name` is unique within the task. */
  constructor(place: TaskEnvironment, name: string) {
    this.#place = place;
    this.#prefix = `${place.outputKey}-${name}`;
  }

  async add(pieces: readonly Buffer[], originals?: { readonly bytes: Buffer; readonly rows: number }): Promise<void> {
    const bytes = pieces.reduce((length, piece) => length + piece.length, 0);
    if (bytes === 0) return;
    if (this.segments.length > 0) {
      // Where stores never wait, nothing else would get the turn that it needs to hear of a cancellation.
      await setImmediate();
      if (this.#place.shouldStop()) throw stoppedStaging();
    }
    const { store } = this.#place;
    const key = `${this.#prefix}-${this.segments.length}`;
    const beside = originals && { key: `${key}-rows`, rows: originals.rows };
    await Promise.all([store.write(key, pieces), beside && store.write(beside.key, [originals.bytes])]);
    this.segments.push({ key, bytes, originals: beside });
  }

  async copy(stream: AsyncIterable<Buffer>): Promise<Segment[]> {
    let [held, length] = [[] as Buffer[], 0];
    for await (const piece of stream) {
      held.push(piece);
      length += piece.length;
      if (length < SEGMENT_BYTES) continue;
      await this.add(held);
      [held, length] = [[], 0];
    }
    await this.add(held);
    return this.segments;
  }

  /** Replaces a segment's own bytes. */
  async rewrite(position: number, change: (bytes: Buffer) => Iterable<Buffer>): Promise<void> {
    const { store } = this.#place;
    const segment = this.segments[position];
    const old = await store.read(segment.key);
    let bytes = 0;
    function* counted(): Generator<Buffer> {
      for (const piece of change(old)) {
        bytes += piece.length;
        yield piece;
      }
    }
    await store.write(segment.key, counted());
    this.segments[position] = { ...segment, bytes };
  }
}
