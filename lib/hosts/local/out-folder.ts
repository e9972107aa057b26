import { existsSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ConfigError } from '../../base/errors.ts';
import { OUTPUT } from '../../report/report.ts';
import { makeFolder, WriteError, writingTo } from './disk.ts';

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

/** Standard input is kept among the work files, and goes with them. */
export function pipedPath(folder: string): string {
  return join(folder, WORK_FOLDERS[0], 'stdin');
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
    writingTo(folder, () => {
      if (taken.length > 0) {
        const aside = join(folder, EARLIER, timeStamp(statSync(ledgerPath(folder)).mtime));
        makeFolder(aside);
        for (const name of taken) renameSync(join(folder, name), join(aside, name));
      }
      makeFolder(folder);
      writeFileSync(ledgerPath(folder), '', { flag: 'wx' });
    });
  } catch (error) {
    const { message } = error as Error;
    const fault = error instanceof WriteError ? message : `cannot write to ${folder}: ${message}`;
    throw new ConfigError([`${fault}; give --out another folder`]);
  }
}

/** Of an out folder and the jobs that were moved aside in it, those that have work files. */
export function foldersWithWork(folder: string): string[] {
  const earlier = join(folder, EARLIER);
  const asides = existsSync(earlier) ? readdirSync(earlier).map((name) => join(earlier, name)) : [];
  return [folder, ...asides].filter((own) => WORK_FOLDERS.some((name) => existsSync(join(own, name))));
}

export function removeWorkFiles(folder: string): void {
  for (const name of WORK_FOLDERS) rmSync(join(folder, name), { recursive: true, force: true });
}

/** Undoes `prepareOutFolder` for a job that could not be created, which no command could read. */
export function removeUnbornJob(folder: string): void {
  removeWorkFiles(folder);
  for (const name of [RUN_FOLDER, LEDGER]) rmSync(join(folder, name), { recursive: true, force: true });
}
