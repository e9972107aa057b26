import { copyFileSync, existsSync, mkdirSync, readFileSync, realpathSync, statSync, truncateSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { isSheetPath } from '../../formats/workbook/sheet-csv.ts';
import { OUTPUT, type Report } from '../../report/report.ts';
import { objectNameOf } from '../../sources/match.ts';
import type { JobRequest } from '../../steps/plan.ts';

/**
 * Copies each file's fail data to its source's `failDataPath`, and empties the copies of an earlier run that this
 * one has none for. The job's own folder keeps the originals, so a failure here is only a warning, which is returned.
 */
export function copyFailData(
  { import: config, objects, repair }: JobRequest,
  folder: string,
  outFolder: string,
): string[] {
  const reportPath = join(outFolder, OUTPUT.report);
  const isWanted = config.sources.some(({ failDataPath }) => failDataPath) && !repair && !config.settings.dryRun;
  if (!isWanted || !existsSync(reportPath)) return [];
  const report: Report = JSON.parse(readFileSync(reportPath, 'utf8'));
  if (report.rows.read === 0 && report.status === 'failed') return [];

  const inputs = new Set(objects.map(({ key }) => canonical(resolve(folder, key))));
  const names = new Set(objects.map(({ name }) => name));
  const taken = new Set<string>();
  const warnings: string[] = [];
  // Files with no fail data go first, so that they cannot empty another's copy.
  for (const { file, source, failData } of report.files.toSorted((a, b) => a.failData.length - b.failData.length)) {
    const { failDataPath, remote } = config.sources[source - 1];
    if (failDataPath === undefined) continue;
    // An archive or a workbook is no folder to write in.
    const stored = objectNameOf(file, (name) => names.has(name)) ?? file;
    const name =
      stored === file
        ? basename(file)
        : `${basename(stored)}-${file.slice(stored.length + 1).replaceAll('/', '-')}${isSheetPath(file) ? '.csv' : ''}`;
    const places = { '{folder}': remote ? '.' : dirname(stored), '{name}': name };
    const target = resolve(
      folder,
      failDataPath.replace(/\{(folder|name)\}/g, (place) => places[place as '{name}']),
    );
    try {
      if (inputs.has(canonical(target))) throw new Error('this job reads that file');
      if (failData.length === 0 && statSync(target, { throwIfNoEntry: false })?.isFile()) truncateSync(target);
      for (const part of failData) {
        mkdirSync(dirname(target), { recursive: true });
        copyFileSync(join(outFolder, part), freePath(target, taken));
      }
    } catch (error) {
      if (failData.length === 0) continue;
      warnings.push(
        `the fail data of ${file} is in ${outFolder}, and was not copied to ${target}: ${(error as Error).message}`,
      );
    }
  }
  return warnings;
}

function canonical(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

/** Two sources that read one file have the same default path. */
function freePath(wanted: string, taken: Set<string>): string {
  const extension = extname(wanted);
  let path = wanted;
  for (let copy = 2; taken.has(path); copy++)
    path = `${wanted.slice(0, wanted.length - extension.length)}~${copy}${extension}`;
  taken.add(path);
  return path;
}
