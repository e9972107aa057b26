import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { durationMs, flag, parsed, wholeNumber } from '../../key-types.ts';
import type { SecretName } from '../../model.ts';
import type { Location, SourcePlace } from './place.ts';

const RETRIES = 3;
const TIMEOUT_MS = 60_000;

/** Any other header may carry a credential. */
export const PUBLIC_HEADERS = ['accept', 'accept-language', 'user-agent'];
const RESERVED_HEADERS = /^(range|if-.*|accept-encoding|content-length|transfer-encoding|connection)$/;

const header = parsed((written) => {
  const match = /^([\w!#$%&'*+.^`|~-]+):[ \t]*([\t -~]+)$/.exec(written.trim());
  return match ? { name: match[1].toLowerCase(), value: match[2] } : undefined;
}, '"Name: value", in quotes and in ASCII');

export const bearerToken: z.ZodType<string, string> = parsed(
  (written) => /^(?:Bearer +)?([!-~]+)$/i.exec(written.trim())?.[1],
  'one word of ASCII',
);

export const httpKeys = z.strictObject({
  headers: z.array(header).default([]).describe('Request headers, each as "Name: value".'),
  token: bearerToken.optional().describe('A bearer token. Best read from the environment.'),
  retry: wholeNumber(0, 10).default(RETRIES).describe('How often a request is repeated after a passing fault.'),
  timeout: durationMs.optional().describe('How long the server may stay silent. By default 1m.'),
  allowUnknownLength: flag.default(false).describe('Accept a reply whose end cannot be told from a lost connection.'),
});

type HttpKeys = z.output<typeof httpKeys>;

export function toHttp(source: { readonly path?: string; readonly http?: HttpKeys }, place: SourcePlace): Location {
  const keys = source.http ?? httpKeys.parse({});
  const url = URL.parse(source.path ?? '');
  if (!url || url.host.includes('{')) {
    const advice = 'check its host and port, and percent-encode any / ? or # in a password';
    place.refuse(source, 'path', `this path is not a valid URL; ${advice}`);
    return { path: '' };
  }
  const headers: Record<string, string> = {};
  const secretHeaders: Record<string, SecretName> = {};
  for (const { name, value } of keys.headers) {
    if (RESERVED_HEADERS.test(name)) place.refuse(keys, 'headers', `graphdrop sets the ${name} header; remove it`);
    if (Object.hasOwn(headers, name) || Object.hasOwn(secretHeaders, name)) {
      place.refuse(keys, 'headers', `the ${name} header is given twice; join its values with a comma`);
    }
    if (PUBLIC_HEADERS.includes(name)) headers[name] = value;
    else secretHeaders[name] = place.hide(`header-${name}`, value) as SecretName;
  }
  const login = (url.username || url.password) && percentDecode(`${url.username}:${url.password}`);
  if ([login, keys.token, secretHeaders.authorization].filter(Boolean).length > 1) {
    place.refuse(keys, 'token', 'give only one of a token, an Authorization header and a user in the URL');
  }
  const path = url.origin + url.pathname.replace(/%7B(\w+)%7D/gi, '{$1}');
  return {
    path,
    template: path + url.search,
    remote: {
      kind: 'http',
      query: place.hide('query', url.search.slice(1)),
      login: place.hide('login', login),
      token: place.hide('token', keys.token),
      headers,
      secretHeaders,
      retries: keys.retry,
      timeoutMs: keys.timeout || TIMEOUT_MS,
      allowUnknownLength: keys.allowUnknownLength,
    },
  };
}
