const SIGNATURES: readonly (readonly [hex: string, problem: string])[] = [
  ['fffe', 'it is UTF-16 text; save it as UTF-8'],
  ['feff', 'it is UTF-16 text; save it as UTF-8'],
  ['1f8b08', 'it is compressed with gzip; decompress it first'],
  ['28b52ffd', 'it is compressed with zstd; decompress it first'],
  ['504b0304', 'it is a zip archive or an Excel workbook; unpack it, or save it as CSV'],
  ['d0cf11e0', 'it is an Excel workbook; save it as CSV'],
];

/** Names a kind of file that would otherwise be rejected row by row, with reasons that hide the cause. */
export function whyNotText(start: Buffer): string | undefined {
  const hex = start.toString('hex', 0, 4);
  return SIGNATURES.find(([signature]) => hex.startsWith(signature))?.[1];
}
