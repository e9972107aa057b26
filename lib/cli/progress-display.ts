import { SingleBar } from 'cli-progress';
import { counted, formatCount } from '../base/counts.ts';
import { printable } from '../base/quote.ts';
import { formatSeconds } from '../base/units.ts';
import type { Progress } from '../engine/host.ts';
import type { JobState } from '../engine/state.ts';
import { fractionDone, fractionLoaded, percentDone, whyWaiting, workDone } from '../steps/status.ts';
import type { JobLog } from './job-log.ts';

export interface DisplayOptions {
  /** Between plain lines. */
  readonly intervalMs: number;
  readonly verbose: boolean;
  readonly silent: boolean;
}

const REDRAW_MS = 100;

/** A live bar on a terminal, and a plain line now and then anywhere else. Both go to stderr. */
export class ProgressDisplay {
  readonly #log: JobLog;
  readonly #options: DisplayOptions;
  readonly #bar: SingleBar | undefined;
  readonly #timers: NodeJS.Timeout[];
  #state: JobState | undefined;
  /** Counted as tasks go, so it is ahead of what the ledger shows. */
  #work = { ...workDone([]) };
  #fastPath = { rows: 0, slowCells: 0 };
  #checkStart = Date.now();
  #loadStart: number | undefined;

  constructor(log: JobLog, options: DisplayOptions) {
    this.#log = log;
    this.#options = options;
    this.#timers = [setInterval(() => this.#printLine(), options.intervalMs)];
    if (!process.stderr.isTTY || options.silent || options.verbose) return;
    this.#bar = new SingleBar({
      format: '{bar} {line}',
      barsize: 20,
      barCompleteChar: '█',
      barIncompleteChar: '░',
      clearOnComplete: true,
      linewrap: true,
    });
    this.#bar.start(100, 0, { line: '' });
    this.#timers.push(setInterval(() => this.#redraw(), REDRAW_MS));
  }

  add({ activity, bytes, rows, writes, rejected, fastPath }: Progress): void {
    const work = this.#work;
    work.rejectedRows += rejected;
    if (activity === 'load') work.loadedWrites += writes;
    else {
      work.checkedBytes += bytes;
      work.checkedRows += rows;
      work.writes += writes;
      this.#fastPath.rows += fastPath?.rows ?? 0;
      this.#fastPath.slowCells += fastPath?.slowCells ?? 0;
    }
  }

  setState(state: JobState): void {
    const before = this.#state;
    this.#state = state;
    if (state.outage !== undefined && before?.outage === undefined)
      this.#say('WARN', `${state.outage.message}; waiting for it`);
    const isHeld = state.heldUntil !== undefined && before?.heldUntil === undefined;
    if (isHeld && state.outage === undefined) this.#say('WARN', whyWaiting(state) ?? '');
    if (state.phase === before?.phase) return;
    if (state.phase === 'split') {
      this.#work = { ...workDone([]) };
      this.#fastPath = { rows: 0, slowCells: 0 };
      this.#checkStart = Date.now();
    }
    if (state.phase === 'load') this.#loadStart ??= Date.now();
    if (this.#options.verbose) this.#printLine();
  }

  stop(): void {
    this.#timers.forEach(clearInterval);
    this.#bar?.stop();
    if (this.#options.verbose && this.#work.checkedRows > 0) this.#say('INFO', this.#fastShare());
  }

  #fastShare(): string {
    const { rows, slowCells } = this.#fastPath;
    const share = Math.floor((1000 * rows) / this.#work.checkedRows) / 10;
    return `fast path: ${share}% of the checked rows, with ${formatCount(slowCells)} of their cells converted slowly`;
  }

  #redraw(): void {
    if (this.#state?.endedAt === undefined) this.#bar?.update(this.#percent(), { line: this.#line() });
  }

  #printLine(): void {
    if (this.#state?.endedAt === undefined) this.#say('INFO', this.#line());
  }

  #say(level: 'INFO' | 'WARN', text: string): void {
    this.#log.write(level, text);
    if (this.#options.silent || (this.#bar !== undefined && level === 'INFO')) return;
    console.error(`${this.#bar ? '\n' : ''}${printable(text)}`);
  }

  #percent(): number {
    return this.#state ? percentDone(this.#state, this.#work) : 0;
  }

  /** Once the graph is being written, its pace alone sets the rate and the time left. */
  #line(): string {
    const { checkedRows: rows, rejectedRows: rejected } = this.#work;
    const isLoading = this.#loadStart !== undefined;
    const seconds = Math.max(1, Date.now() - ((isLoading && this.#loadStart) || this.#checkStart)) / 1000;
    const whole = this.#state ? fractionDone(this.#state, this.#work) : 0;
    const done = isLoading ? fractionLoaded(this.#work) : whole;
    const left = done > 0 ? formatSeconds(Math.ceil((seconds * (1 - done)) / done)) : '?';
    const rate = counted(Math.round((isLoading ? rows * done : rows) / seconds), 'row');
    const phase = this.#state?.outage ? 'waiting for the graph' : (this.#state?.phase ?? 'prepare');
    return `${this.#percent()}% ${phase}, ${rate}/s, ${left} left, ${formatCount(rejected)} rejected`;
  }
}
