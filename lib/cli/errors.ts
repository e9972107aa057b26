import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { ConfigError } from '../config/config-error.ts';
import { FileStore } from '../hosts/local/file-store.ts';
import { ledgerPath } from '../hosts/local/out-folder.ts';
import { OUTPUT } from '../job/report.ts';
import type { ObjectStore } from '../sources/object-store.ts';
import type { ErrorsFlags } from './errors-command.ts';
import { downloadFailData } from './errors-download.ts';
import { listAsJson, listAsTable } from './errors-lists.ts';
import { overviewAsJson, overviewAsText } from './errors-overview.ts';
import { newestJobFolder } from './job-folder.ts';
import { readReport } from './job-outputs.ts';

export async function errors(flags: ErrorsFlags): Promise<void> {
  const folder = flags.out ?? newestJobFolder();
  if (!existsSync(join(folder, OUTPUT.report))) {
    if (!existsSync(ledgerPath(folder))) throw new ConfigError([`${folder} holds no job; give --out a job's folder`]);
    throw new Error(`the job in ${folder} has no report yet: it is still running, or its process was killed`);
  }
  try {
    await pipeline(errorsText(new FileStore(folder), flags), process.stdout, { end: false });
  } catch (error) {
    // A reader such as `head` has seen enough.
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}

/** What the command prints, in pieces, for the job whose outputs are in this store. */
export async function* errorsText(
  store: ObjectStore,
  { type, json, limit, download }: ErrorsFlags,
): AsyncIterable<string> {
  const report = await readReport(store);
  if (download !== undefined) yield `${await downloadFailData(store, report, download)}\n`;
  else if (type === undefined) yield `${json ? overviewAsJson(report) : overviewAsText(report, limit)}\n`;
  else if (json) yield* listAsJson(store, report, type);
  else yield `${await listAsTable(store, report, type, limit)}\n`;
}
