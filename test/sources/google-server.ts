import { createVerify, generateKeyPairSync } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { sendFile, serve } from './support.ts';

const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

export const TOKEN = 'ya29.issued';
export const API_KEY = 'AIza-key';
const USER_TOKEN = 'ya29.user';

/**
 * Google's token services, a machine's metadata server, the bucket `lake` and the spreadsheet `book`, as their references describe them. As there,
 * empty lists and zeros are left out of replies, and a page may be empty though more follow.
 */
export async function startGoogle({ isPublic = false, sheets = {} } = {}) {
  const objects = new Map();
  const faults = [];
  const scopes = [];
  let generation = 1_700_000_000_000_000;

  const server = await serve(async (request, response, { pathname, searchParams: query }) => {
    const json = (body, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const fail = (code, message) => json({ error: { code, message } }, code);
    if (pathname === '/token') return grant(new URLSearchParams(await text(request)), json);
    if (pathname.startsWith('/computeMetadata/v1/instance')) {
      response.setHeader('metadata-flavor', 'Google');
      return json(
        pathname.endsWith('/service-accounts/default/token') ? { access_token: TOKEN, expires_in: 3599 } : {},
      );
    }
    const { authorization, 'x-goog-api-key': apiKey } = request.headers;
    const isUser = authorization === `Bearer ${USER_TOKEN}`;
    if (isUser && pathname.startsWith('/v4/') && !request.headers['x-goog-user-project']) {
      return fail(403, 'The sheets.googleapis.com API requires a quota project, which is not set by default.');
    }
    if (authorization && !isUser && authorization !== `Bearer ${TOKEN}`) return fail(401, 'Invalid Credentials');
    if (apiKey && apiKey !== API_KEY) return fail(400, 'API key not valid. Please pass a valid API key.');
    if (!authorization && !isPublic) return fail(403, 'The caller does not have permission');
    const fault = faults.shift();
    if (fault?.status) return fail(fault.status, 'Try again later');
    if (pathname === '/v4/spreadsheets/book') return json(spreadsheet(query.get('ranges')));
    const [, found, key] = /^(\/storage\/v1\/b\/lake\/o)(?:\/([^/]+))?$/.exec(pathname) ?? [];
    if (found && !key) return json(page(query));
    const object = found && objects.get(decodeURIComponent(key));
    if (!object || (query.get('generation') ?? object.item.generation) !== object.item.generation) {
      return fail(404, 'No such object');
    }
    if (query.get('alt') !== 'media') return json(object.item);
    const inflates = object.item.contentEncoding && !request.headers['accept-encoding'].includes('gzip');
    return inflates ? response.end(gunzipSync(object.body)) : sendFile(request, response, object.body, fault);
  });

  function grant(form, json) {
    const issue = (token = TOKEN) => json({ access_token: token, expires_in: 3599, token_type: 'Bearer' });
    if (form.get('grant_type') === 'refresh_token' && form.get('refresh_token') === 'refresh') return issue(USER_TOKEN);
    if (form.get('grant_type').endsWith(':token-exchange') && form.get('subject_token') === 'workload') return issue();
    const [header, claims, signature = ''] = (form.get('assertion') ?? '').split('.');
    const isSigned = createVerify('RSA-SHA256').update(`${header}.${claims}`).verify(publicKey, signature, 'base64url');
    const { iss, aud, scope, exp, iat } = isSigned ? JSON.parse(Buffer.from(claims, 'base64url')) : {};
    scopes.push(scope);
    const isBearer = form.get('grant_type') === 'urn:ietf:params:oauth:grant-type:jwt-bearer';
    const isValid =
      isBearer && iss === account.client_email && aud === 'https://oauth2.googleapis.com/token' && exp - iat <= 3600;
    return isValid ? issue() : json({ error: 'invalid_grant' }, 400);
  }

  function page(query) {
    const all = [...objects.keys()].filter((key) => key.startsWith(query.get('prefix') ?? '')).sort();
    if (!query.has('pageToken')) return { nextPageToken: all.length > 0 ? 'at=0' : undefined };
    const start = Number(query.get('pageToken').slice(3));
    const items = all.slice(start, start + 2).map((key) => objects.get(key).item);
    return { items, nextPageToken: start + 2 < all.length ? `at=${start + 2}` : undefined };
  }

  function spreadsheet(ranges) {
    if (ranges === null) {
      return { sheets: Object.keys(sheets).map((title, index) => ({ properties: { title, sheetId: index * 77 } })) };
    }
    const [, title, firstRow = 1] = /^'((?:[^']|'')*)'(?:!A(\d+):\w+)?$/.exec(ranges);
    const rows = sheets[title.replaceAll("''", "'")].slice(firstRow - 1);
    const rowData = rows.map((row) => (row.length > 0 ? { values: row.map(cellOf) } : {}));
    return {
      sheets: [{ data: [{ startRow: firstRow - 1 || undefined, rowData: rows.length ? rowData : undefined }] }],
    };
  }

  function put(name, content, more) {
    const body = Buffer.from(content);
    const item = { name, size: String(body.length), generation: String(++generation), updated: '2024-03-31T08:00:00Z' };
    objects.set(name, { body, item: { ...item, ...more } });
  }

  const account = {
    type: 'service_account',
    client_email: 'loader@project.example',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    token_uri: `${server.url}/token`,
  };
  const { token_uri } = account;
  const user = {
    type: 'authorized_user',
    client_id: 'gcloud',
    client_secret: 's',
    refresh_token: 'refresh',
    token_uri,
  };
  return { ...server, put, faults, scopes, account, user };
}

/** A number that the sheet shows as a `DATE`, `TIME`, `DATE_TIME`, `PERCENT` and so on. */
export const shownAs = (type, numberValue) => ({
  effectiveValue: { numberValue },
  formattedValue: 'as the locale has it',
  effectiveFormat: { numberFormat: { type } },
});

function cellOf(value) {
  if (typeof value === 'object') return value ?? {};
  const field = { string: 'stringValue', number: 'numberValue', boolean: 'boolValue' }[typeof value];
  return { effectiveValue: { [field]: value }, formattedValue: String(value) };
}
