import type { PaceChange } from '../job/pace.ts';
import type { JobSummary } from '../job/status.ts';

/**
 * A place that has jobs: a folder on this machine, or a deployed stack. Where no job is named, the place picks the
 * one that is meant, or throws a ConfigError that says how to name one.
 */
export interface JobPlace {
  /** The named job alone, or else the recent ones, newest first. */
  list(job?: string): Promise<JobSummary[]>;
  /** Returns the job if it goes on elsewhere. A place that runs it in this process reports on it by itself. */
  resume(job?: string): Promise<JobSummary | undefined>;
  cancel(job?: string): Promise<JobSummary>;
  tune(change: PaceChange, job?: string): Promise<JobSummary>;
}
