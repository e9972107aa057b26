import { existsSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 200;

/** The tickets of this process. Any other that bears its id is from a dead one that had the same id. */
const ownTickets = new Set<string>();

export interface LockOptions {
  readonly signal?: AbortSignal;
  onWait(pid: number, ticket: string): void;
}

/** The process that holds the lock kept in this folder. */
export function lockHolder(folder: string): number | undefined {
  const tickets = existsSync(folder) ? ticketsIn(folder).sort((a, b) => a - b) : [];
  const holder = tickets.map((ticket) => join(folder, String(ticket))).find(isLive);
  return holder === undefined ? undefined : pidOf(holder);
}

/**
 * Waits for the processes that came earlier, and returns what releases the lock. Each holds a numbered ticket in the
 * folder, and the lowest one whose process lives has the lock.
 */
export async function takeLock(folder: string, { signal, onWait }: LockOptions): Promise<() => void> {
  mkdirSync(folder, { recursive: true });
  const own = takeTicket(folder);
  const path = join(folder, String(own));
  ownTickets.add(path);
  const release = (): void => {
    ownTickets.delete(path);
    rmSync(path, { force: true });
  };
  try {
    for (let hasWaited = false; ; hasWaited = true) {
      const earlier = ticketsIn(folder).filter((ticket) => ticket < own);
      const holder = earlier.map((ticket) => join(folder, String(ticket))).find(isLive);
      if (holder === undefined) return release;
      if (!hasWaited) onWait(pidOf(holder), holder);
      await sleep(POLL_MS, undefined, { signal });
    }
  } catch (error) {
    release();
    throw error;
  }
}

function ticketsIn(folder: string): number[] {
  return readdirSync(folder).map(Number).filter(Number.isInteger);
}

function takeTicket(folder: string): number {
  // A link appears with its content, so no ticket is ever seen empty.
  const draft = join(folder, `draft-${process.pid}`);
  writeFileSync(draft, String(process.pid));
  try {
    for (;;) {
      const ticket = Math.max(0, ...ticketsIn(folder)) + 1;
      try {
        linkSync(draft, join(folder, String(ticket)));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === 'EEXIST') continue;
        throw error;
      }
      // The number may have been taken and released meanwhile, with a higher one now holding the lock.
      if (ticketsIn(folder).every((other) => other <= ticket)) return ticket;
      rmSync(join(folder, String(ticket)));
    }
  } finally {
    rmSync(draft);
  }
}

function pidOf(ticket: string): number {
  return Number(readFileSync(ticket, 'utf8'));
}

/** Removes a ticket whose process is dead. */
function isLive(ticket: string): boolean {
  try {
    const pid = pidOf(ticket);
    if (pid === process.pid ? ownTickets.has(ticket) : process.kill(pid, 0)) return true;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'ESRCH') return code === 'EPERM';
  }
  rmSync(ticket, { force: true });
  return false;
}
