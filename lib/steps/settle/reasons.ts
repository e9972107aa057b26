import type { CheckedWrite } from '../../convert/row-checker.ts';
import { Fate, fateOf, isRejection, ORPHAN_FLAGS, VerdictFlag } from '../../convert/verdict.ts';
import { columnsOf, keyColumns } from '../../mapping/columns.ts';
import type { RowFault } from '../../mapping/values/cell-writer.ts';
import { idText } from '../../nebula/ngql/literals.ts';
import type { Verdicts } from '../resolve/verdicts.ts';
import type { Rejection } from '../shared/rejected-rows.ts';

const SHOWN_ID = 100;

/** Says why a well-formed row was rejected. `writes` are from checking it. */
export function refusalOf(
  writes: readonly CheckedWrite[],
  verdicts: Verdicts,
  row: number,
  isPartlyWritten: boolean,
): Rejection {
  let main: RowFault | undefined;
  let reason = '';
  for (const write of writes) {
    const verdict = verdicts.of(row, write.writeIndex);
    if (!isRejection(verdict)) continue;
    const fault = refusalFault(write, verdict, verdicts.serverMessage(row, write.writeIndex));
    reason = main ? `${reason}; ${fault.message}` : fault.message;
    if (main === undefined || (fault.code === 'orphan-edge' && main.code !== fault.code)) main = fault;
  }
  const { code, subject, column } = main as RowFault;
  return { code, subject, column, reason: isPartlyWritten ? `${reason}; the rest of the row was written` : reason };
}

function refusalFault(write: CheckedWrite, verdict: number, serverMessage: string | undefined): RowFault {
  const { definition } = write.mapping;
  const { action, name: subject } = definition;
  const what = `${subject} ${describeKey(write)}`;
  const fault = (code: string, message: string, column: number = keyColumns(definition)[0] ?? 0): RowFault => ({
    code,
    message,
    column,
    subject,
  });

  switch (fateOf(verdict)) {
    case Fate.absent:
      return fault('key-absent', `there is no ${what} for ${action} to change; insert it first, or use UPSERT`);
    case Fate.present:
      return fault('key-present', `${what} already exists, and ${action} never overwrites`);
    case Fate.incomplete:
      return fault(
        'not-null',
        `there is no ${what} yet, and it cannot be created without ${write.properties?.lacking?.name}, which is NOT NULL`,
      );
    case Fate.outdated:
      return fault(
        'newer-value',
        `${what} may have been written or deleted since this row was first read, so the row was not loaded over that; ` +
          'to load it anyway, repair with --force or, in a bucket, from _repair/force/',
      );
    case Fate.orphan: {
      const ends = verdict & ORPHAN_FLAGS;
      const which =
        ends === ORPHAN_FLAGS ? 'either end' : ends === VerdictFlag.sourceMissing ? 'the source' : 'the destination';
      const column =
        definition.kind === 'edge' && ends === VerdictFlag.destinationMissing
          ? columnsOf(definition.dst)[0]
          : undefined;
      return fault('orphan-edge', `this is an orphan: neither the graph nor the job has ${which} of ${what}`, column);
    }
    default:
      return fault('refused-by-server', `the server refused ${what}: ${serverMessage}`);
  }
}

function describeKey(write: CheckedWrite): string {
  const { mapping, key: bytes, start: keyStart } = write;
  const shown = (start: number, end: number): string => idText(bytes.subarray(start, end)).slice(0, SHOWN_ID);
  if (!mapping.isEdge) return shown(0, bytes.length);
  const sourceEnd = write.sourceEnd - keyStart;
  const destinationEnd = write.destinationEnd - keyStart;
  return `${shown(0, sourceEnd)} -> ${shown(sourceEnd + 2, destinationEnd)}${bytes.subarray(destinationEnd)}`;
}
