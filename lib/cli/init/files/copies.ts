import { namesIn } from '../../../mapping/auto/file-names.ts';
import { hashOf } from './codes.ts';
import type { Samples } from './read.ts';
import type { FileSample } from './sample.ts';

/** Leaves out second copies of a table, such as an archive beside its unpacked files, which would double its edges. */
export function withoutCopies({ samples, omissions }: Samples): Samples {
  const firsts = new Map<string, FileSample>();
  const originals = new Map<FileSample, FileSample>();
  const isPacked = ({ within }: FileSample): number => Number(within?.member !== undefined);
  for (const file of samples.toSorted((a, b) => isPacked(a) - isPacked(b) || a.path.length - b.path.length)) {
    const print = fingerprint(file);
    const first = firsts.get(print);
    if (first && file.rows.length > 0) originals.set(file, first);
    else firsts.set(print, file);
  }
  const archives = new Set(samples.filter(isPacked).map(({ within }) => within?.container));
  const copied = [...archives].filter((archive) => {
    const own = samples.filter(({ within }) => within?.container === archive);
    const isElsewhere = (file: FileSample): boolean =>
      originals.has(file) && originals.get(file)?.within?.container !== archive;
    return own.filter(isElsewhere).length * 2 > own.length;
  });
  const others = samples.filter(({ within }) => !copied.includes(within?.container));
  return {
    samples: others.filter((file) => !originals.has(file)),
    omissions: [
      ...omissions.filter((text) => !copied.some((archive) => text.startsWith(`${archive}/`))),
      ...copied.map((archive) => `${archive}: it holds copies of the other files`),
      ...others.flatMap((file) =>
        originals.has(file) ? `${file.path}: it has the rows of ${originals.get(file)?.path}` : [],
      ),
    ],
  };
}

/** Numbered parts may well be equal, so only the number of a download's copy is dropped from the name. */
function fingerprint({ path, header, folders, rows, isWhole, size }: FileSample): string {
  const name = namesIn(path)[0].replace(/ ?\(\d+\)$/, '');
  const part = path.slice(path.lastIndexOf('/') + 1).replace(/ ?\(\d+\)|\.[a-z]\w*/gi, '');
  const content = hashOf(new Uint8Array(rows.buffer), 0, rows.byteLength);
  return JSON.stringify([name, part, header, folders, content, isWhole || size]);
}
