import { join, resolve } from 'node:path';
import { counted, formatCount, sumOf } from '../base/counts.ts';
import { printable } from '../base/quote.ts';
import { formatSeconds } from '../base/units.ts';
import type { RunRecord } from '../hosts/local/run-record.ts';
import { commandLine, repairArgs, shellWord } from '../report/commands.ts';
import { creationNotes, orphanNotes, readingNotes, sharedIdNotes, supersededNotes } from '../report/explanations.ts';
import { OUTPUT, type Report } from '../report/report.ts';
import { expiryNotes, orphanFate, outcomeName, VERDICTS } from '../report/wording.ts';

const FAULTS_SHOWN = 3;
const READINGS_SHOWN = 8;
/** With fewer rows, a rate measures only the job's start and end. */
const FEWEST_ROWS_RATED = 1000;

export function printableLines(text: string): string[] {
  return text.split('\n').map(printable);
}

/** The few lines that close a run. */
export function summaryOf(report: Report, outFolder: string, command: RunRecord['command']): string {
  const { rows, errors, timings, verification, dryRun } = report;
  const { read } = rows;
  const others = (['superseded', 'filtered', 'unconfirmed'] as const).filter((outcome) => rows[outcome] > 0);
  const outcomes = (['written', 'rejected', ...others] as const).map(
    (outcome) => `${formatCount(rows[outcome])} ${outcomeName(outcome, report)}`,
  );
  const ifAny = (count: number, noun: string, rest: string = ''): string[] =>
    count > 0 ? [counted(count, noun) + rest] : [];
  const notable = [
    ...ifAny(report.deleted ?? 0, 'key', ` ${dryRun ? 'to delete' : 'deleted'} (not in the snapshot)`),
    ...ifAny(errors.duplicateVertexIds, 'duplicate vertex id'),
    ...ifAny(errors.orphanEdges, 'orphan edge', ` (${orphanFate(report)})`),
    ...ifAny(
      sumOf(report.files, ({ titleLines }) => titleLines.length),
      'title line',
      ' skipped',
    ),
  ];
  const perSecond = Math.round(read / Math.max(timings.seconds, 0.001));
  const rate = read < FEWEST_ROWS_RATED ? '' : `, ${counted(perSecond, 'row')}/s`;
  const lines = [
    ...(report.createdSchema ?? []).map((statement) => `${statement};`),
    `${dryRun ? 'Dry run, nothing written. ' : ''}${VERDICTS[report.status]}: space ${report.space}, ${formatSeconds(timings.seconds)}${rate}`,
    `  ${counted(read, 'row')} read: ${outcomes.join(', ')}`,
    ...(notable.length > 0 ? [`  ${notable.join(', ')}`] : []),
    ...notesOf(report).map((note) => `  ${note}`),
    ...report.faults.slice(0, FAULTS_SHOWN).map(({ count, examples: [{ file, line, reason }] }) => {
      return `  ${file}:${line}: ${reason}${count > 1 ? ` (and ${formatCount(count - 1)} more like it)` : ''}`;
    }),
    ...report.likelyCauses.map((cause) => `  Likely cause. ${cause}`),
    ...(verification
      ? [`  ${formatCount(verification.checked)} read back, ${formatCount(verification.mismatched)} differ`]
      : []),
    ...(verification?.examples ?? [])
      .slice(0, FAULTS_SHOWN)
      .map(({ file, line, reason }) => `  ${file}:${line}: ${reason}`),
    ...(report.owedHooks ? [`  Still to be run by hand: ${report.owedHooks.join('; ')}`] : []),
    `Report: ${join(outFolder, OUTPUT.page)}`,
  ];
  if (report.status === 'succeeded-with-rejects' && !dryRun) {
    lines.push(...repairHint(report, outFolder, command));
  }
  return lines.map(printable).join('\n');
}

function notesOf(report: Report): string[] {
  const readings = readingNotes(report).map(({ files, sentence }) => `${files}: ${sentence}`);
  const unshown = readings.length - READINGS_SHOWN;
  return [
    ...readings.slice(0, READINGS_SHOWN),
    ...(unshown > 0 ? [`The report has ${counted(unshown, 'more note')} on how the files were read.`] : []),
    ...supersededNotes(report),
    ...creationNotes(report, 'the statements above'),
    ...(report.typeNotes ?? []),
    ...sharedIdNotes(report),
    ...orphanNotes(report),
    ...expiryNotes(report),
  ];
}

/** What to do about a job's rejected rows, as commands that run as they are typed. */
export function repairHint({ faults }: Report, outFolder: string, started: RunRecord['command']): string[] {
  const fix = `Fix the rows in ${join(outFolder, OUTPUT.failData)}`;
  if (started === undefined) return [`${fix}, and load them with the flag --repair ${shellWord(outFolder)}`];
  // A job may be resumed from another folder, where its relative paths mean nothing.
  const isHere = started.folder === process.cwd();
  const commandWith = (...flags: string[]): string =>
    isHere
      ? commandLine(repairArgs(started, outFolder, ...flags))
      : commandLine(repairArgs(started, resolve(outFolder), ...flags), started.folder);
  const lines = [`${fix}, then run: ${commandWith()}`];
  if (faults.some(({ code }) => code === 'newer-value'))
    lines.push(`To load them even over newer values, run: ${commandWith('--force')}`);
  return lines;
}
