export type Compression = 'gzip' | 'zstd' | 'bzip2';

/** Enough of a file's start for every signature, and for an XML declaration. */
export const SIGNATURE_BYTES = 512;

type Signatures<T> = readonly (readonly [hex: RegExp, meaning: T])[];

const COMPRESSIONS: Signatures<Compression> = [
  [/^1f8b08/, 'gzip'],
  [/^(28b52ffd|5.2a4d18)/, 'zstd'],
  [/^425a683[1-9](314159265359|177245385090)/, 'bzip2'],
];

const BYTE_ORDER_MARKS: Signatures<string> = [
  [/^efbbbf/, 'utf-8'],
  [/^fffe0000/, 'utf-32le'],
  [/^0000feff/, 'utf-32be'],
  [/^fffe/, 'utf-16le'],
  [/^feff/, 'utf-16be'],
];

const NOT_TEXT: Signatures<string> = [
  [
    /^d0cf11e0/,
    'it is an old Excel workbook (.xls), or one with a password; save it as .xlsx with no password, or as CSV',
  ],
  [/^(fd377a585a00|04224d18|377abcaf271c)/, 'it is compressed with xz, lz4 or 7-Zip; use gzip, zstd or bzip2'],
  [/^4f626a01/, 'it is an Avro file; save it as Parquet or JSON Lines'],
  [/^([2-7].00){3}/, 'it looks like UTF-16 text with no BOM; set encoding to UTF-16LE'],
  [/^(00[2-7].){3}/, 'it looks like UTF-16 text with no BOM; set encoding to UTF-16BE'],
  ...COMPRESSIONS.map(([hex]) => [hex, 'it is compressed twice; decompress it once'] as const),
];

const TAR_MARK = { at: 257, texts: ['ustar\x0000', 'ustar  \0'] };

export function compressionOf(start: Buffer): Compression | undefined {
  return meaningOf(start, COMPRESSIONS);
}

/** An Excel workbook is a zip file too. */
export function archiveOf(start: Buffer): 'zip' | 'tar' | undefined {
  if (/^504b(0304|0506)/.test(start.toString('hex', 0, 4))) return 'zip';
  const mark = start.toString('latin1', TAR_MARK.at, TAR_MARK.at + TAR_MARK.texts[0].length);
  return TAR_MARK.texts.includes(mark) ? 'tar' : undefined;
}

export function encodingByMark(start: Buffer): string | undefined {
  return meaningOf(start, BYTE_ORDER_MARKS);
}

/** Names a kind of file that would otherwise be rejected row by row, with reasons that hide the cause. */
export function whyNotText(start: Buffer): string | undefined {
  return meaningOf(start, NOT_TEXT);
}

function meaningOf<T>(start: Buffer, signatures: Signatures<T>): T | undefined {
  const hex = start.toString('hex', 0, 10);
  return signatures.find(([signature]) => signature.test(hex))?.[1];
}
