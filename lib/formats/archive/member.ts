/** One file of an archive. Folders are not listed. */
export interface Member {
  /** From the archive's root, which it cannot lead out of. */
  readonly path: string;
  readonly size: number;
  /** It throws unless the bytes are whole. A member of a tar is read once, and before the next. */
  read(): AsyncIterable<Buffer>;
}

/** A name such as `../x`, `/x` or `C:\x` comes to lie under the root, as its fail data must. */
export function memberPath(stored: string): string {
  return stored
    .normalize('NFC')
    .replace(/^[a-z]:(?=[\\/])/i, '')
    .replace(/\p{Cc}/gu, '_')
    .split(/[\\/]/)
    .filter((segment) => !['', '.', '..'].includes(segment))
    .join('/');
}

export const IS_LINK = 'it is a link or a special file; make the archive again with the file itself';
