import { saidOnce } from './said-once.ts';

/** Mistakes in what the user asked for, all found before any row is written. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
  readonly problems: readonly string[];

  constructor(problems: readonly string[]) {
    super(saidOnce(problems).join('\n'));
    this.problems = problems;
  }
}

export class SourceChangedError extends Error {
  override readonly name = 'SourceChangedError';

  constructor(key: string) {
    super(`source changed: ${key} was modified or removed while the job ran; run the job again once it is complete`);
  }
}
