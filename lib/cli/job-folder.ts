import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../config/config-error.ts';
import { ledgerPath } from '../hosts/local/out-folder.ts';

const JOBS_FOLDER = 'graphdrop-out';

/** The folder of the last job that ran here with no --out. Those folders are named by the time of their start. */
export function newestJobFolder(): string {
  const names = existsSync(JOBS_FOLDER) ? readdirSync(JOBS_FOLDER) : [];
  const newest = names
    .filter((name) => /^\d{8}T/.test(name))
    .sort()
    .map((name) => join(JOBS_FOLDER, name))
    .findLast((folder) => existsSync(ledgerPath(folder)));
  if (newest === undefined) throw new ConfigError([`there is no job under ${JOBS_FOLDER}/; give --out a job's folder`]);
  return newest;
}
