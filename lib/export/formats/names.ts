/** The formats that export writes, each with the extension of its files. */
export const EXTENSIONS = { csv: 'csv', spreadsheet: 'csv', jsonl: 'jsonl', xml: 'xml', text: 'txt' } as const;
export type ExportFormat = keyof typeof EXTENSIONS;

export function isLossless(format: ExportFormat): boolean {
  return format !== 'spreadsheet' && format !== 'text';
}
