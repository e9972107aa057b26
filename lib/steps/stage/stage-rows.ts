import { ByteWriter } from '../../base/byte-writer.ts';
import { LF } from '../../base/bytes.ts';
import { ABSENT_CELL } from '../../formats/csv/escaped.ts';
import { MisfitError, type RowBatch } from '../../formats/format.ts';
import { foldName } from '../../mapping/columns.ts';
import type { WantedColumns } from '../../mapping/wanted-columns.ts';
import { RecordWriter, type Width } from './record-writer.ts';
import { SEGMENT_BYTES, type SegmentWriter } from './segment-writer.ts';
import type { StagedRecords } from './staging.ts';

/** Stages rows as records of escaped CSV, one for each, with the rows themselves beside them. */
export async function stageRows(
  batches: AsyncIterable<RowBatch>,
  wanted: WantedColumns,
  writer: SegmentWriter,
  maxRows: number = Infinity,
): Promise<Omit<StagedRecords, 'hasBom'>> {
  const made = new RecordWriter(wanted, maxRows, SEGMENT_BYTES);
  const widths: Width[][] = [];
  const flush = async (): Promise<void> => {
    if (made.rows === 0) return;
    await writer.add([made.records.view()], { bytes: made.originals.view(), rows: made.rows });
    widths.push(made.widths);
    made.clear();
  };
  for await (const batch of batches) {
    for (const _ of made.write(batch)) await flush();
    if (made.left <= 0) break;
  }
  await flush();

  const { paths, seen, hasFractions, quotesScalars, firstFault } = made.picker;
  // With no column there is no mapping to reject the rows, and they would pass for filtered.
  if (paths.length === 0 && firstFault !== undefined) throw new MisfitError(`no row can be read; ${firstFault}`);
  for (const [position, own] of widths.entries()) {
    if (own[0].cells < paths.length) await writer.rewrite(position, (bytes) => widened(bytes, own, paths.length));
  }
  // A name that json.columnsMap has given to another path stays with that one.
  const renamed = new Set(wanted.names.filter((name, at) => name !== wanted.paths[at]).map(foldName));
  const others = paths
    .slice(wanted.names.length)
    .map((key) => (renamed.has(foldName(key)) ? `${key} (unmapped)` : key));
  const unseen = wanted.paths.filter((_, at) => widths.length > 0 && !seen[at]);
  const types = quotesScalars.includes(true) ? paths.map((_, at) => (quotesScalars[at] ? 'string' : null)) : undefined;
  const header = [...wanted.names, ...others];
  const fractionColumns = header.filter((_, at) => hasFractions[at]);
  return {
    header,
    types,
    unseen,
    fractionColumns,
    hasTypedNumbers: wanted.keepsStrings || undefined,
  };
}

/** Gives the records that were written before some key first came a cell for it. */
function* widened(bytes: Buffer, widths: readonly Width[], cells: number): Generator<Buffer> {
  for (const [at, width] of widths.entries()) {
    const ending = Buffer.from(`${`,${ABSENT_CELL}`.repeat(cells - width.cells)}\n`);
    const end = widths[at + 1]?.start ?? bytes.length;
    for (let start = width.start; start < end; ) {
      const out = new ByteWriter();
      while (start < end && out.length < SEGMENT_BYTES) {
        const lineEnd = bytes.indexOf(LF, start);
        out.copy(bytes, start, lineEnd);
        out.copy(ending);
        start = lineEnd + 1;
      }
      yield out.view();
    }
  }
}
