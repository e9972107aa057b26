import { ConfigError } from '../../base/errors.ts';
import { printable } from '../../base/quote.ts';
import type { Authorizer } from './google-login.ts';
import { type HttpReply, readJson, send, statusOf } from './request.ts';
import { RETRIES, retrying, TIMEOUT_MS } from './transfer.ts';

type Query = Readonly<Record<string, string | undefined>>;

const MAX_REASON = 300;

/** What a gcloud login lacks until it is asked for, by the words of Google's refusal. */
const LOGIN_ADVICE: readonly (readonly [RegExp, string])[] = [
  [
    /insufficient authentication scopes/i,
    'for Sheets, log in with `gcloud auth application-default login --scopes=https://www.googleapis.com/auth/cloud-platform,https://www.googleapis.com/auth/drive`, or give a machine that scope',
  ],
  [/quota project/i, 'name one with `gcloud auth application-default set-quota-project PROJECT`'],
];

/** One of Google's JSON APIs. */
export class GoogleApi {
  readonly #name: string;
  readonly #root: string;
  readonly #authorize: Authorizer;

  constructor(name: string, root: string, authorize: Authorizer) {
    this.#name = name;
    this.#root = root;
    this.#authorize = authorize;
  }

  /** Undefined if there is no such thing. */
  json<T>(path: string, query: Query): Promise<T | undefined> {
    return retrying(RETRIES, async () => {
      const reply = await this.get(path, query);
      return reply && readJson<T>(this.#name, reply);
    });
  }

  /** One try. Undefined if there is no such thing. */
  async get(path: string, query: Query, headers?: Readonly<Record<string, string>>): Promise<HttpReply | undefined> {
    const name = this.#name;
    const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
    const credentials = await this.#authorize();
    const url = `${this.#root}${path}?${search}`;
    const reply = await send({ name, url, headers, credentials, timeoutMs: TIMEOUT_MS });
    if ([200, 206].includes(reply.statusCode)) return reply;
    if (reply.statusCode === 404) return void reply.destroy();

    const body = await readJson<{ error?: { message?: string } }>(name, reply).catch(() => undefined);
    const { 'x-goog-user-project': _, ...proofs } = credentials;
    const secrets = Object.values(proofs).map((value) => value.replace('Bearer ', ''));
    const reason = secrets.reduce((text, value) => text.replaceAll(value, '***'), String(body?.error?.message ?? ''));
    const usual = secrets.length > 0 ? 'check that these credentials may read it' : 'give credentials that may read it';
    const advice = LOGIN_ADVICE.find(([sign]) => sign.test(reason))?.[1] ?? usual;
    const said = reason && ` (${printable(reason.slice(0, MAX_REASON))})`;
    const isDenied = [401, 403].includes(reply.statusCode);
    throw new ConfigError([`${name}: Google answered ${statusOf(reply)}${said}${isDenied ? `; ${advice}` : ''}`]);
  }
}
