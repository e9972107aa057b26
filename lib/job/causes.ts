import type { Specimen, SpecimenGroup } from './faults.ts';
import type { Plan } from './plan.ts';
import type { FileReport, MappingReport } from './report.ts';

interface Symptoms {
  readonly plan: Plan;
  /** In the plan's order. */
  readonly files: readonly FileReport[];
  readonly mappings: readonly MappingReport[];
  readonly faults: readonly SpecimenGroup[];
}

const DELIMITER_NAMES = new Map([
  [';', 'semicolons'],
  ['\t', 'tabs'],
  ['|', 'bars'],
  [',', 'commas'],
]);
const MAX_CAUSES = 10;

/** Names the one mistake behind many faults, where the faults show it. */
export function likelyCauses(symptoms: Symptoms): string[] {
  const causes = [
    ...symptoms.faults.map((group) => causeOfGroup(group, symptoms)),
    ...symptoms.mappings.map(everyEdgeAnOrphan),
  ];
  return [...new Set(causes.filter((cause) => cause !== undefined))].slice(0, MAX_CAUSES);
}

function causeOfGroup(group: SpecimenGroup, { plan, files }: Symptoms): string | undefined {
  const [first] = group.examples;
  const { rows } = files[first.fileIndex];
  const { dialect, header } = plan.layouts[plan.files[first.fileIndex].layout];
  const isMostRows = group.count > rows.read / 2 && rows.rejected > rows.read / 2;

  if (isMostRows && ['missing-column', 'wrong-width', 'text-after-quote'].includes(group.code)) {
    const holds = (delimiter: string): boolean =>
      delimiter !== dialect.delimiter && group.examples.every(({ cells }) => cells.join('').includes(delimiter));
    const other = [...DELIMITER_NAMES.keys()].find(holds);
    if (other === undefined) return undefined;
    return `Wrong delimiter: ${first.file} seems to be separated by ${DELIMITER_NAMES.get(other)}. Set csv.delimiter to ${JSON.stringify(other)}.`;
  }
  const swap = first.swaps.find((column) => group.examples.every(({ swaps }) => swaps.includes(column)));
  if (isMostRows && group.count > 1 && swap !== undefined) {
    const [a, b] = [first.column, swap].sort((x, y) => x - y);
    return `Swapped columns: the rows of ${first.file} would load with columns ${a} and ${b} exchanged. Check what ${group.subject} is mapped to.`;
  }
  if (header === undefined && !isMostRows && group.examples.every(isRowOfNames)) {
    return `Header read as data: line ${first.line} of ${first.file} looks like a header. Set csv.withHeader to true.`;
  }
  return undefined;
}

function isRowOfNames({ isFirstRow, cells, marked }: Specimen): boolean {
  return isFirstRow && marked < cells.length && cells.every((cell) => /^[\s:~_]*\p{L}/u.test(cell));
}

function everyEdgeAnOrphan({ name, rows, errors }: MappingReport): string | undefined {
  const edges = rows.read - rows.filtered - rows.superseded - errors.badEntries;
  if (errors.orphanEdges === 0 || errors.orphanEdges < edges) return undefined;
  return (
    `Every edge is an orphan: no ${name} edge has both its ends. Load the vertices first or in the same job ` +
    '(in a bucket, close the folder with _SUCCESS), and check that both sides build their ids alike.'
  );
}
