import { join } from 'node:path';
import { OUTPUT, type Report } from '../job/report.ts';
import { formatCount, formatSeconds, orphanFate, VERDICTS } from '../job/wording.ts';
import { printable } from './table.ts';

export { formatCount, formatSeconds };

const FAULTS_SHOWN = 3;

export function printableLines(text: string): string[] {
  return text.split('\n').map(printable);
}

/** The few lines that close a run. */
export function summaryOf(report: Report, outFolder: string): string {
  const { rows, errors, timings, verification, dryRun } = report;
  const listed = (counts: Readonly<Record<string, number>>): string[] =>
    Object.entries(counts).flatMap(([what, count]) => (count > 0 ? [`${formatCount(count)} ${what}`] : []));
  const { read, written, rejected, ...others } = rows;
  const outcomes = [
    `${formatCount(written)} ${dryRun ? 'to write' : 'written'}`,
    `${formatCount(rejected)} rejected`,
    ...listed(others),
  ];
  const notable = listed({
    'duplicate vertex ids': errors.duplicateVertexIds,
    [`orphan edges (${orphanFate(report)})`]: errors.orphanEdges,
    'title lines skipped': report.files.reduce((sum, file) => sum + file.titleLines.length, 0),
  });
  const rate = formatCount(Math.round(read / Math.max(timings.seconds, 0.001)));
  const lines = [
    `${dryRun ? 'Dry run, nothing written. ' : ''}${VERDICTS[report.status]}: space ${report.space}, ${formatSeconds(timings.seconds)}, ${rate} rows/s`,
    `  ${formatCount(read)} rows read: ${outcomes.join(', ')}`,
    ...(notable.length > 0 ? [`  ${notable.join(', ')}`] : []),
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
    lines.push(`Fix the rows in ${join(outFolder, OUTPUT.failData)}, then run again with --repair ${outFolder}`);
  }
  return lines.map(printable).join('\n');
}
