/** Where a source's bytes come from. */
export interface Origin {
  /** A file or wildcard, as the config gives it. */
  readonly path: string;
}
