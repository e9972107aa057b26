import { ConfigError } from '../../config/config-error.ts';
import type { Input } from '../../config/model.ts';
import { escapedCsv, plainCsv, spreadsheetCsv } from './csv.ts';
import { jsonLines } from './json-lines.ts';
import type { ExportFormat } from './names.ts';
import type { RowFormat } from './row-format.ts';
import { type TextLayout, templatedText } from './text.ts';
import { xml } from './xml.ts';

export function rowFormat(format: ExportFormat, header: readonly string[], input: Input, text?: TextLayout): RowFormat {
  switch (format) {
    case 'csv':
      return (input.csv.escaped ? escapedCsv : plainCsv)(header, input.csv);
    case 'spreadsheet':
      return spreadsheetCsv(header);
    case 'jsonl':
      return jsonLines(header);
    case 'xml':
      return xml(header, input.xml);
    case 'text':
      if (!text) throw new ConfigError(['the text format needs --template, such as "{id}: {name}"']);
      return templatedText(header, text);
  }
}
