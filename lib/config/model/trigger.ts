/** What starts an import's jobs on AWS. Any import can also be started on demand. */
export interface Trigger {
  /** Absent: the import's name. No slash at either end. */
  readonly prefix?: string;
  readonly waitForSuccess: boolean;
  readonly quietMs: number;
  readonly schedule?: Schedule;
  /** Nothing else starts it. */
  readonly onDemand?: boolean;
}

export interface Schedule {
  /** `rate(...)` or `cron(...)`, as EventBridge Scheduler reads it. */
  readonly expression: string;
  /** An IANA name. Absent: UTC. */
  readonly timeZone?: string;
}
