// Not fetch: Node's takes a chunked reply that breaks off for a whole one, if the server said `Connection: close`.
import { request as httpRequest, type IncomingMessage, STATUS_CODES } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { ConfigError } from '../../base/errors.ts';
import { MIB } from '../../base/units.ts';
import { proxyAgentFor } from './proxy.ts';
import { causeOf, TIMEOUT_MS, TransientError, watched } from './transfer.ts';

const MAX_REDIRECTS = 10;
const MAX_JSON_BYTES = 256 * MIB;
const REDIRECTS = [301, 302, 303, 307, 308];
const PASSING_STATUSES = [408, 425, 429, 500, 502, 503, 504];

export interface Request {
  /** What messages call it. They never show the URL, which may be signed. */
  readonly name: string;
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>>;
  /** Headers that only the URL's own origin gets. */
  readonly credentials?: Readonly<Record<string, string>>;
  readonly timeoutMs: number;
}

export type HttpReply = IncomingMessage & { readonly statusCode: number };

/** One try, through redirects. A status that another try may change is a `PassingFault`. */
export async function send(request: Request): Promise<HttpReply> {
  const { name } = request;
  let url = new URL(request.url);
  let { credentials } = request;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const reply = await exchange(url, { ...request, credentials });
    const { location, 'retry-after': retryAfter = '' } = reply.headers;
    if (PASSING_STATUSES.includes(reply.statusCode)) {
      reply.destroy();
      const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
      throw new TransientError(`${name}: the server answered ${statusOf(reply)}`, waitMs || 0);
    }
    if (!REDIRECTS.includes(reply.statusCode) || location === undefined) return reply;
    reply.destroy();
    const next = URL.parse(location, url.href);
    if (!next || ![url.protocol, 'https:'].includes(next.protocol)) {
      throw new ConfigError([`${name}: the server redirects to an address that is not https; give the final URL`]);
    }
    if (next.origin !== url.origin) credentials = undefined;
    url = next;
  }
  throw new ConfigError([`${name}: the server redirects more than ${MAX_REDIRECTS} times; give the final URL`]);
}

function exchange(url: URL, { name, headers, credentials, timeoutMs }: Request): Promise<HttpReply> {
  const agent = proxyAgentFor(url);
  const peer = agent ? `${url.host} through the proxy` : url.host;
  return new Promise((resolve, reject) => {
    const outgoing = (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, {
      agent,
      headers: {
        'user-agent': 'graphdrop',
        'accept-encoding': 'identity',
        ...headers,
        ...credentials,
      },
    });
    // A request that still waits for its tunnel has no socket, and tells no one that it was destroyed.
    const timer = setTimeout(
      () => outgoing.destroy().emit('error', new Error(`silent for ${timeoutMs / 1000} s`)),
      timeoutMs,
    );
    let tunnelStatus = 200;
    outgoing.on('proxyConnect', ({ statusCode }) => {
      tunnelStatus = statusCode;
    });
    outgoing.on('response', (message) => {
      clearTimeout(timer);
      const reply = message as HttpReply;
      const isRefused = tunnelStatus === 200 ? reply.statusCode === 407 : !PASSING_STATUSES.includes(tunnelStatus);
      if (!isRefused) return resolve(reply);
      reply.destroy();
      const advice = 'check the login in HTTPS_PROXY or HTTP_PROXY, or name the host in NO_PROXY';
      reject(new ConfigError([`${name}: the proxy answered ${statusOf(reply)} for ${url.host}; ${advice}`]));
    });
    outgoing.on('error', (error) => {
      clearTimeout(timer);
      const cause = causeOf(error);
      const advice = 'if a private authority signed it, name that in NODE_EXTRA_CA_CERTS';
      reject(
        /CERT|LEAF_SIGNATURE/.test(cause)
          ? new ConfigError([`${name}: the certificate of ${url.host} is not trusted (${cause}); ${advice}`])
          : new TransientError(`${name}: no answer from ${peer} (${cause})`),
      );
    });
    outgoing.end();
  });
}

/** In the standard's words, as the server's own may repeat what it was sent. */
export function statusOf({ statusCode }: HttpReply): string {
  return `${statusCode} ${STATUS_CODES[statusCode] ?? ''}`.trim();
}

export async function readJson<T>(name: string, reply: HttpReply): Promise<T> {
  const pieces: Buffer[] = [];
  let length = 0;
  for await (const piece of watched(name, reply, TIMEOUT_MS)) {
    length += piece.length;
    if (length > MAX_JSON_BYTES) throw new ConfigError([`${name}: the reply is over 256 MiB; read a smaller part`]);
    pieces.push(piece);
  }
  try {
    return JSON.parse(Buffer.concat(pieces).toString());
  } catch {
    throw new TransientError(`${name}: the reply is not the JSON that this service sends`);
  }
}
