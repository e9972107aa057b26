import { wholeLines } from '../../base/bytes.ts';
import type { Source } from '../../config/model.ts';
import { endsLinesWithLf } from '../../formats/csv/line-ends.ts';
import { formatByContent, formatOf } from '../../formats/registry.ts';
import { whyNotText } from '../../formats/signatures.ts';
import { rowsFrom } from '../../formats/table.ts';
import { isSheetPath } from '../../formats/workbook/sheet-csv.ts';
import { findName } from '../../mapping/columns.ts';
import { folderNotes, readBesideFolders } from '../../mapping/folder-columns.ts';
import { explainHeaderProblem, type MappedTable, mapTable } from '../../mapping/mapped-table.ts';
import { showsQuoting } from '../../mapping/reading/quotes.ts';
import type { InputFile, JobFile } from '../plan.ts';
import { type InputPlace, readInput } from '../shared/input-bytes.ts';
import { startNeedsStaging } from '../stage/inputs.ts';
import { type StagedRecords, sourceAsStaged, tableOfRecords } from '../stage/staging.ts';
import { type Reading, readCsv } from './csv-reading.ts';
import { headEvidence } from './head-evidence.ts';
import { type HeaderFile, headerFilesOf, readUnderHeader } from './header-files.ts';
import { closingLines } from './total-row.ts';

export const NEEDS_STAGING = Symbol('needs staging');

/** The reading that a file's checks start from. */
interface FirstReading extends Reading {
  readonly bounds: Reading['bounds'] & Partial<Pick<JobFile, 'evidence' | 'size'>>;
}

const SAMPLE_BYTES = 32 * 1024;
/** Fresh memory for each of thousands of files costs more than reading them. */
const spareSamples: Buffer[] = [];

/** A file's reading, as the config and the file's start give it. Text is why it has none. */
export async function readingOf(
  place: InputPlace,
  file: InputFile,
  source: Source,
  isRepair: boolean,
  headers: readonly HeaderFile[] = [],
): Promise<FirstReading | string | typeof NEEDS_STAGING> {
  const records = file.staged?.records;
  const room = spareSamples.pop() ?? Buffer.allocUnsafeSlow(SAMPLE_BYTES);
  const reading = records
    ? readRecords(records, source, file.name, isRepair)
    : await readText(
        place,
        file,
        sourceAsStaged(source, file, isRepair),
        isRepair,
        source.auto ? headerFilesOf(file.name, headers) : [],
        room,
      );
  spareSamples.push(room);
  if (typeof reading === 'string' && file.staged?.within?.sheet !== undefined && source.sheet === undefined) {
    return `${reading}. To leave this sheet out, hide it, or name the others with the key sheet`;
  }
  if (typeof reading !== 'object') return reading;
  const notes = [
    ...(records?.isUnnamedJson ? ['It is read as JSON, which its content shows it to be.'] : []),
    ...(file.staged?.notes ?? []),
    ...(reading.bounds.notes ?? []),
    ...folderNotes(source, file.name, reading.table),
  ];
  const bounds = notes.length > 0 ? { ...reading.bounds, notes } : reading.bounds;
  return { ...reading, bounds, table: withDeclaredTypes(reading.table, source) };
}

async function readText(
  place: InputPlace,
  file: InputFile,
  source: Source,
  isRepair: boolean,
  headers: readonly HeaderFile[],
  room: Buffer,
): Promise<FirstReading | string | typeof NEEDS_STAGING> {
  const read = (bytes: number, into?: Buffer): Promise<Buffer> =>
    readInput(place, file, { start: 0, end: Math.min(bytes, file.size) }, into?.subarray(0, file.size));
  const readingIn = (sample: Buffer): FirstReading | string => {
    const isWholeFile = sample.length === file.size;
    const reading =
      whyNotText(sample) ??
      readBesideFolders(source, file.name, (own) =>
        headers.length > 0
          ? readUnderHeader(headers, sample, isWholeFile, own, file.name)
          : readCsv(sample, isWholeFile, own, file.name, isRepair),
      );
    if (typeof reading === 'string') return reading;
    const { table } = reading;
    const keepsCr = endsLinesWithLf(sample, isWholeFile, table.dialect);
    // A sheet's numbers are saved with the config's decimal mark, or else with a point.
    const isSheet =
      source.remote?.kind === 'gsheet' ||
      file.staged?.within?.sheet !== undefined ||
      (isRepair && isSheetPath(file.name));
    const hasDecimalPoints = (isSheet && source.format.decimal !== ',') || undefined;
    const dialect = { ...table.dialect, keepsCr };
    const trustsQuotes = dialect.trustsQuotes ?? (showsQuoting(wholeLines(sample), dialect) || undefined);
    const own = { ...reading, table: { ...table, dialect: { ...dialect, trustsQuotes }, hasDecimalPoints } };
    return { ...own, bounds: { ...own.bounds, evidence: headEvidence(sample, file.size, own, source.limit) } };
  };
  const sample = await read(SAMPLE_BYTES, room);
  const isOtherFormat = formatByContent(sample, source, formatOf(source, file, isRepair)) !== undefined;
  if (file.staged === undefined && (isOtherFormat || startNeedsStaging(sample))) return NEEDS_STAGING;
  let reading = readingIn(sample);
  if (typeof reading === 'string' && sample.length < file.size)
    reading = readingIn(await read(SAMPLE_BYTES + 2 * source.csv.maxRecordBytes));
  if (typeof reading === 'string' || isRepair) return reading;
  const { table, bounds } = reading;
  const closing = await closingLines(place, { ...file, ...bounds }, table.dialect, sample);
  if (typeof closing !== 'object') return closing ?? reading;
  const evidence = headEvidence(sample.subarray(0, closing.start), closing.start, reading, source.limit);
  return {
    ...reading,
    bounds: { ...bounds, size: closing.start, evidence, notes: [...(bounds.notes ?? []), closing.note] },
  };
}

function readRecords(records: StagedRecords, source: Source, fileName: string, isRepair: boolean): Reading | string {
  const { header, unseen } = records;
  const mapped = mapTable(tableOfRecords(records), source, fileName);
  if ('problem' in mapped) {
    const message = explainHeaderProblem(mapped, header, source);
    if (mapped.problem !== 'no-ids') return message;
    return header[0] === '0'
      ? 'its rows are arrays, which name no id; if the file is one array of rows, name it .json, and else map it in a config'
      : `${message}. If the rows lie deeper, give their path in json.rowsField or xml.rows`;
  }
  const { warning, ...table } = mapped;
  const warnings = warning ? [warning] : [];
  // A key may well be missing from every row of one file, so that is no refusal, and in a repair's few rows no news.
  if (unseen.length > 0 && !isRepair) {
    const advice =
      unseen.length === header.length ? 'json.rowsField or xml.rows, if the rows lie deeper' : 'the spelling';
    warnings.push(`no row has ${unseen.map((path) => JSON.stringify(path)).join(', ')}; check ${advice}`);
  }
  return { table, bounds: rowsFrom(0), warnings };
}

/** Declared types outrank the format's own. */
function withDeclaredTypes(table: MappedTable, { columns }: Source): MappedTable {
  if (columns === undefined) return table;
  const names = columns.map(({ name }) => name);
  const types = table.header?.map((name, at) => columns[findName(name, names)]?.type ?? table.types?.[at] ?? null);
  return { ...table, types };
}
