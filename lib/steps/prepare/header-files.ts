import pMap from 'p-map';
import { bomLength, LF, wholeLines } from '../../base/bytes.ts';
import type { Source } from '../../config/model.ts';
import { sampleRecords } from '../../formats/csv/sample.ts';
import { stemOf } from '../../formats/registry.ts';
import { entryOf } from '../../mapping/auto/neo4j-entries.ts';
import { foldName } from '../../mapping/columns.ts';
import type { InputFile } from '../plan.ts';
import { type InputPlace, readInput } from '../shared/input-bytes.ts';
import { IO_CONCURRENCY } from '../shared/work-files.ts';
import { type Reading, readCsv } from './csv-reading.ts';

// neo4j-admin is told on its command line which header goes with which files. Here their names must show it.

/** A file that holds one of neo4j-admin's headers, and no row. */
export interface HeaderFile {
  readonly name: string;
  /** With its line end. */
  readonly line: Buffer;
  readonly words: readonly string[];
  /** Its name says no more than that it is a header, so it is that of its whole folder. */
  readonly isOfFolder: boolean;
}

const MAX_HEADER_BYTES = 256 * 1024;
const HEADER_WORD = /^(headers?|head|hdr)$/;
/** What the name of a data file may add to that of its header. */
const PIECE_WORD = /^((part|chunk|c)?\d*|data|rows|body|(?=.*\d)[\da-f]{4,}|[a-f]{4})$/;

export async function findHeaderFiles(
  place: InputPlace,
  files: readonly InputFile[],
  sources: readonly Source[],
): Promise<HeaderFile[]> {
  const read = async (file: InputFile): Promise<HeaderFile[]> => {
    const bytes = await readInput(place, file, { start: 0, end: file.size });
    const reading = readCsv(bytes, true, sources[file.source], file.name);
    if (typeof reading === 'string' || reading.table.form !== 'neo4j') return [];
    const { headerStart, dataStart } = reading.bounds;
    if (bytes.toString('utf8', dataStart).trim() !== '') return [];
    const text = bytes.subarray(headerStart, dataStart);
    const line = /[\r\n]$/.test(text.toString()) ? text : Buffer.concat([text, Buffer.of(LF)]);
    const [folders, own] = wordsOf(file.name).map((words) => words.filter((word) => !HEADER_WORD.test(word)));
    return [{ name: file.name, line, words: [...folders, ...own], isOfFolder: own.length === 0 }];
  };
  const candidates = files.filter(
    (file) => !file.staged?.records && !file.staged?.refusal && mayBeHeaderFile(file, sources[file.source]),
  );
  return (await pMap(candidates, read, { concurrency: IO_CONCURRENCY })).flat();
}

export function mayBeHeaderFile({ name, size = 0 }: { name: string; size?: number }, { auto }: Source): boolean {
  return auto !== undefined && size <= MAX_HEADER_BYTES && isNamedHeader(name);
}

export function isNamedHeader(name: string): boolean {
  return /head|hdr/i.test(name) && wordsOf(name).some((words) => words.some((word) => HEADER_WORD.test(word)));
}

/** The words of a file's folders, and those of its own name. */
function wordsOf(path: string): [folders: string[], own: string[]] {
  const split = (text: string): string[] =>
    foldName(text.replace(/(?<=\p{Ll})Header/gu, ' header')).match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const cut = path.lastIndexOf('/') + 1;
  return [split(path.slice(0, cut)), split(stemOf(path.slice(cut)))];
}

/** The header files whose names fit a file's best. Its path has all their words, in order. */
export function headerFilesOf(name: string, headers: readonly HeaderFile[]): HeaderFile[] {
  if (headers.length === 0 || headers.some((header) => header.name === name)) return [];
  const [folders, own] = wordsOf(name);
  const fitting = headers.filter(({ words, isOfFolder }) => {
    let found = 0;
    for (const word of [...folders, ...own]) if (word === words[found]) found++;
    const counted = (list: readonly string[], word: string): number => list.filter((each) => each === word).length;
    const addsLittle = own.every((word) => PIECE_WORD.test(word) || counted(own, word) <= counted(words, word));
    return found === words.length && (isOfFolder || addsLittle);
  });
  const most = Math.max(...fitting.map(({ words }) => words.length));
  return fitting.filter(({ words }) => words.length === most);
}

/** Reads the start of a file as if it stood under the header of another, unless it has such a header itself. */
export function readUnderHeader(
  [header, rival]: readonly HeaderFile[],
  sample: Buffer,
  isWholeFile: boolean,
  source: Source,
  fileName: string,
): Reading | string {
  const own = readCsv(sample, isWholeFile, source, fileName);
  if (header === undefined || (typeof own === 'object' && (own.table.form ?? 'named') !== 'named')) return own;
  if (rival && !rival.line.equals(header.line))
    return `${header.name} and ${rival.name} could each be its header; remove or rename one`;
  const start = bomLength(sample);
  const rows = (isWholeFile ? sample : wholeLines(sample)).subarray(start);
  const headed = { ...source, csv: { ...source.csv, headerLine: 1 } };
  const reading = readCsv(Buffer.concat([header.line, rows]), isWholeFile, headed, header.name);
  if (typeof reading === 'string') return `under the header in ${header.name}: ${reading}`;
  const { dialect, header: cells = [] } = reading.table;
  const [first] = sampleRecords(rows, isWholeFile, dialect, 1);
  const names = cells.map(entryOf).filter(({ name }) => name !== '');
  const hasNames =
    names.length > 0 && names.every(({ name, column }) => foldName(first?.cells[column] ?? '') === foldName(name));
  const dataStart = start + (hasNames ? first.next : 0);
  const notes = [
    `Its header is in ${header.name}.`,
    ...(hasNames ? [`Line ${first.line} names the columns too, and is skipped.`] : []),
    ...(reading.bounds.notes ?? []),
  ];
  const bounds = { headerStart: dataStart, dataStart, dataLine: hasNames ? first.nextLine : 1, titleLines: [], notes };
  return { ...reading, bounds: { ...bounds, borrowedHeader: header.line.toString() } };
}
