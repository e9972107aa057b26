import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';
import { flag, name, parsed, text } from '../../key-types.ts';
import type { GoogleLogin } from '../../model.ts';
import { bearerToken } from './http.ts';
import { endpoint, type Location, type SourcePlace } from './place.ts';

export const googleKeys = z.object({
  credentialsFile: text.optional().describe("A service account's key file."),
  credentialsJSON: text.optional().describe("That file's content."),
  token: bearerToken.optional().describe('An OAuth access token.'),
  withoutAuthentication: flag.default(false).describe('Send no credentials, for public data.'),
  endpoint: endpoint.optional().describe("Another address than Google's."),
});

export function toGoogleLogin(keys: z.output<typeof googleKeys>, place: SourcePlace): GoogleLogin {
  const { credentialsFile, credentialsJSON, token, withoutAuthentication } = keys;
  if ([credentialsFile, credentialsJSON, token, withoutAuthentication].filter(Boolean).length > 1) {
    place.refuse(keys, '', 'give only one of credentialsFile, credentialsJSON, token and withoutAuthentication');
  }
  // nebula-importer looks in the current folder, unlike for every other path.
  const file =
    credentialsFile && (existsSync(credentialsFile) ? credentialsFile : resolve(place.folder, credentialsFile));
  return {
    anonymous: withoutAuthentication,
    credentials: place.hide('credentials', file ? place.readFile(keys, 'credentialsFile', file) : credentialsJSON),
    token: place.hide('token', token),
  };
}

const SHEET_LINK =
  /^https:\/\/docs\.google\.com\/spreadsheets(?:\/u\/\d+)?\/d\/([\w-]{2,})(?:\/(?:edit|view)?)?(?:[?#]|$)/i;

/** A link that opens the editor. One that exports or publishes a sheet is an ordinary download. */
export function isSheetLink(path: string): boolean {
  return SHEET_LINK.test(path);
}

export const sheetKeys = z.strictObject({
  id: name.optional().describe("The spreadsheet's id, or its link."),
  sheet: text.optional().describe("The sheet's title. By default the link's sheet, or the first."),
  range: parsed(
    (written) => /^[A-Z]{0,3}\d*:[A-Z]{0,3}\d*$/i.exec(written.trim())?.[0],
    'cells such as A3:F, with the title under sheet',
  )
    .optional()
    .describe('The cells to read, such as A3:F. By default all.'),
  serialNumbers: flag.default(false).describe('Leave dates and times as serial numbers.'),
  apiKey: text.optional().describe('An API key, for a spreadsheet that anyone may read.'),
  ...googleKeys.shape,
});

export function toSheet(
  source: { readonly path?: string; readonly gsheet?: z.output<typeof sheetKeys> },
  place: SourcePlace,
): Location {
  const keys = source.gsheet ?? sheetKeys.parse({});
  const written = (source.path ?? keys.id ?? '').trim();
  const spreadsheet = SHEET_LINK.exec(written)?.[1] ?? /^[\w-]+$/.exec(written)?.[0] ?? '';
  if (!spreadsheet || (source.path && keys.id)) {
    place.refuse(source, 'gsheet', "name the spreadsheet once: its id or link as gsheet's id, or its link as the path");
  }
  const sheetId = /[?#&]gid=(\d+)/.exec(written)?.[1];
  return {
    path: `gsheet://${spreadsheet}${keys.sheet ? `/${keys.sheet}` : ''}`,
    template: '',
    remote: {
      kind: 'gsheet',
      spreadsheet,
      sheet: keys.sheet || undefined,
      sheetId: sheetId === undefined || keys.sheet ? undefined : Number(sheetId),
      range: keys.range,
      serialNumbers: keys.serialNumbers,
      apiKey: place.hide('apiKey', keys.apiKey?.trim()),
      endpoint: keys.endpoint || undefined,
      ...toGoogleLogin(keys, place),
    },
  };
}
