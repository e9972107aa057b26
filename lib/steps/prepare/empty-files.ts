import { containedPath } from '../../sources/match.ts';
import type { InputFile, JobRequest } from '../plan.ts';

export const FAILED_EXPORT =
  'it is empty, as when an export fails; make it again or, if it may be empty, name it by a wildcard, in quotes if a shell reads it';

/**
 * A file of no bytes, or with not even the header that it should have, that a source names by itself is an export that went wrong. An empty part among others is
 * not, whether a wildcard or the shell found it. `storedSizes` are those from before staging.
 */
export function failedExports(
  { import: { sources }, repair }: JobRequest,
  files: readonly InputFile[],
  storedSizes: readonly (number | undefined)[],
  lacksHeader: readonly boolean[],
): boolean[] {
  if (repair) return [];
  const isEmpty = files.map(({ size, staged }, at) =>
    staged?.records ? storedSizes[at] === 0 : size === 0 || lacksHeader[at],
  );
  const filledSeries = new Set(files.filter((_, at) => !isEmpty[at]).map(seriesOf));
  return files.map((file, at) => {
    const { path, member, csv, snapshot } = sources[file.source];
    // graphdrop's own export writes an empty file for a tag with no vertices, and a database says when a result is whole.
    if (!isEmpty[at] || csv.escaped || snapshot) return false;
    const within = file.staged?.within;
    const isNamed =
      containedPath(path) === containedPath(within?.container ?? file.name) &&
      (within?.member === undefined || within.member === member);
    return isNamed && !filledSeries.has(seriesOf(file));
  });
}

/** The parts of one export differ only in their numbers, and in ids of hexadecimal digits. */
function seriesOf({ name }: InputFile): string {
  return name.replace(
    /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?<![a-z\d])(?=[a-f]*\d)[\da-f]{4,}(?![a-z\d])|\d+/gi,
    '0',
  );
}
