import type { Import } from '../config/model.ts';

/** How hard a job may press the graph. It starts as the config says, and can be tuned while the job runs. */
export interface Pace {
  readonly maxRowsPerSecond?: number;
  readonly maxBytesPerSecond?: number;
  readonly maxStatementsPerSecond?: number;
  readonly connectionsPerAddress: number;
  /** Set while nobody has chosen that number, which then only starts the load off. */
  readonly connectionsGrow?: true;
  /** Replaces every source's batch size. */
  readonly batchRows?: number;
}

/** What is absent stays as it is, and null lifts a cap. */
export interface PaceChange {
  readonly maxRowsPerSecond?: number | null;
  readonly maxBytesPerSecond?: number | null;
  readonly maxStatementsPerSecond?: number | null;
  readonly connectionsPerAddress?: number;
  readonly batchRows?: number;
}

export function paceOf({ client, settings }: Import): Pace {
  const { maxRowsPerSecond, maxBytesPerSecond, maxStatementsPerSecond } = settings;
  const { connectionsPerAddress, connectionsGrow } = client;
  return { maxRowsPerSecond, maxBytesPerSecond, maxStatementsPerSecond, connectionsPerAddress, connectionsGrow };
}

export function changedPace(pace: Pace, change: PaceChange): Pace {
  const given = Object.entries(change).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    const isValid = value === null ? name.startsWith('max') : Number.isSafeInteger(value) && value >= 1;
    if (!isValid) throw new RangeError(`${name} must be a whole number, 1 or more`);
  }
  const connectionsGrow = change.connectionsPerAddress === undefined ? pace.connectionsGrow : undefined;
  return { ...pace, connectionsGrow, ...Object.fromEntries(given.map(([name, value]) => [name, value ?? undefined])) };
}

/** The job's connections are numbered, and dealt out in a group for each place in the window. Spare places get none. */
export function connectionsOfGroup(total: number, window: number, group: number): { first: number; count: number } {
  const groups = Math.min(total, window);
  const edge = (at: number): number => Math.ceil((Math.min(at, groups) * total) / groups);
  return { first: edge(group), count: edge(group + 1) - edge(group) };
}
