import { formatByName, recoderFor, withoutCompression } from '../../formats/registry.ts';
import { asPlainCsv } from '../../formats/workbook/sheet-csv.ts';
import { TIME_FOLDER } from '../../sources/macros.ts';
import type { InputFile, JobFile } from '../plan.ts';
import { originalForm } from '../stage/originals.ts';

/** The path that a file's fail data has. Its extension says what a repair will find in it. */
export function failDataName(file: InputFile): string {
  const { format } = originalForm(file);
  const path = file.name.replace(/^\w+:\/\/(.*)/s, (_, place: string) => place.replace(/[:*?"<>|\\]/g, '_'));
  if (file.staged?.within?.sheet !== undefined) return `${timeFolderOf(file)}${path.replace(/\.csv$/i, '')}.csv`;
  const plain = timeFolderOf(file) + withoutCompression(path);
  return (formatByName(plain) ?? 'csv') === format ? plain : `${plain}.${format}`;
}

export function timeFolderOf({ name, keepsTime, modifiedAt }: InputFile): string {
  return keepsTime && !name.includes(`${TIME_FOLDER}=`) ? `${TIME_FOLDER}=${modifiedAt}/` : '';
}

/** Rejected rows and what stands before them, in the file's own encoding. */
export async function failDataOf(file: JobFile, header: Buffer, rows: Buffer): Promise<[header: Buffer, rows: Buffer]> {
  if (file.staged?.within?.sheet !== undefined) return [asPlainCsv(header), asPlainCsv(rows)];
  const { encoding } = originalForm(file);
  if (encoding === undefined) return [header, rows];
  const recoder = await recoderFor(encoding);
  return [recoder.fromUtf8(header), recoder.fromUtf8(rows)];
}
