/** How uploads to the drop bucket start a job. */
export interface Trigger {
  /** Absent: the import's name. No slash at either end. */
  readonly prefix?: string;
  readonly waitForSuccess: boolean;
  readonly quietMs: number;
}
