import { setTimeout as sleep } from 'node:timers/promises';
import type { Host, LedgerItem } from './host.ts';
import { isMetered, readingMs, writingMs } from './metered-ledger.ts';
import { type JobState, LEDGER_FORMAT_VERSION } from './state.ts';

// Each task that ends asks for a look, and a look at a large job is dear. So such looks take turns: one is booked at a
// time, and it serves all who ask before it begins. If its aggregator dies, the next look or the tick makes up for it.

const NEXT_LOOK = 'next-look';

/** A look that is cheaper than this needs no turn. */
const LEAST_PAUSE_MS = 30;
const PAUSE_STEP_MS = 100;

/** Roughly what replaying the script over one task takes. */
const REPLAY_MS_PER_TASK = 0.004;

/** It is sent, claimed and finished. */
const WRITES_PER_TASK = 3;
const FEW_TASKS = 8;

/** How far the clocks of two aggregators are taken to differ at most. */
const CLOCK_SKEW_MS = 20;

interface NextLook {
  readonly formatVersion: number;
  readonly at: number;
}

/** How long to leave between looks like this one, which read `unfiled` from the ledger and `sent` some tasks. */
export function pauseAfterLook(
  { ledger }: Host,
  unfiled: readonly LedgerItem<unknown>[],
  sent: readonly unknown[],
  taskCount: number,
): number | undefined {
  if (!isMetered(ledger)) return undefined;
  // Twice its cost, so that a look is over before the next begins.
  const lookingMs = 2 * readingMs(ledger, unfiled) + REPLAY_MS_PER_TASK * taskCount;
  // A window of short tasks would be written faster than the ledger takes them.
  const pauseMs = Math.max(lookingMs, sent.length < FEW_TASKS ? 0 : WRITES_PER_TASK * writingMs(ledger, sent));
  return pauseMs < LEAST_PAUSE_MS ? undefined : Math.ceil(pauseMs / PAUSE_STEP_MS) * PAUSE_STEP_MS;
}

/** Waits for the job's next turn. Returns false at once if another aggregator is waiting for it. */
export async function takeTurn(host: Host, { id, lookPauseMs = 0 }: JobState): Promise<boolean> {
  const group = `job/${id}`;
  const last = await host.ledger.get<NextLook>(group, NEXT_LOOK);
  if (last !== undefined && last.value.at > host.now()) return false;
  const at = Math.max(host.now(), (last?.value.at ?? 0) + lookPauseMs);
  const next: NextLook = { formatVersion: LEDGER_FORMAT_VERSION, at };
  // Whoever wins has yet to read the tasks, and so sees all that the loser would.
  if (!(await host.ledger.put(group, NEXT_LOOK, next, last?.version ?? 0))) return false;
  await sleep(Math.max(0, at + CLOCK_SKEW_MS - host.now()));
  return true;
}
