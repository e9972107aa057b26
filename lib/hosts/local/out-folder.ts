import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../../config/config-error.ts';
import { OUTPUT } from '../../job/report.ts';

/** Holds a folder for each job that is given none. */
export const JOBS_FOLDER = 'graphdrop-out';
const LEDGER = 'ledger.jsonl';
const WORK_FOLDERS = ['work', 'parts'];
const EARLIER = 'earlier';
/** What the job's process shares with others. */
export const RUN_FOLDER = '.run';

export function ledgerPath(folder: string): string {
  return join(folder, LEDGER);
}

/** A job's id, which sorts by time and is safe as a folder's name. */
export function timeStamp(time: Date): string {
  return time.toISOString().replace(/[-:]/g, '').replace('.', '-');
}

/** Makes room for a job's files. An earlier job's are moved aside, as its fail data may be the only copy. */
export function prepareOutFolder(folder: string): void {
  const taken = [...Object.values(OUTPUT), ...WORK_FOLDERS, LEDGER, RUN_FOLDER].filter((name) =>
    existsSync(join(folder, name)),
  );
  if (taken.length > 0 && !taken.includes(LEDGER)) {
    throw new ConfigError([
      `${folder} already has ${taken.join(', ')}, which a job would overwrite; give --out another folder`,
    ]);
  }
  try {
    if (taken.length > 0) {
      const aside = join(folder, EARLIER, timeStamp(statSync(ledgerPath(folder)).mtime));
      mkdirSync(aside, { recursive: true });
      for (const name of taken) renameSync(join(folder, name), join(aside, name));
    }
    mkdirSync(folder, { recursive: true });
    writeFileSync(ledgerPath(folder), '', { flag: 'wx' });
  } catch (error) {
    throw new ConfigError([`cannot write to ${folder}: ${(error as Error).message}; give --out another folder`]);
  }
}

export function removeWorkFiles(folder: string): void {
  for (const name of WORK_FOLDERS) rmSync(join(folder, name), { recursive: true, force: true });
}
