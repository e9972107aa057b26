import { type AuthClient, GoogleAuth, gcpMetadata } from 'google-auth-library';
import { ConfigError } from '../../base/errors.ts';
import { printable, shortened } from '../../base/quote.ts';
import type { Authorizer } from './google-login.ts';
import { proxyAgentFor } from './proxy.ts';
import { causeOf, TIMEOUT_MS, TransientError } from './transfer.ts';

const TOKEN_URL = 'https://oauth2.googleapis.com/token';

type LoginError = Error & {
  /** Of a request that failed. It holds the credentials, so the error itself goes no further. */
  readonly config?: object;
  readonly response?: { readonly status: number; readonly data?: { readonly error?: unknown } };
};

class HostAuth extends GoogleAuth {
  /** The library would call the metadata address from any machine, where it is another's or is silent for seconds. */
  override async _checkIsGCE(): Promise<boolean> {
    const { METADATA_SERVER_DETECTION, GCE_METADATA_HOST } = process.env;
    return METADATA_SERVER_DETECTION || GCE_METADATA_HOST ? gcpMetadata.isAvailable() : gcpMetadata.getGCPResidency();
  }
}

/** With no JSON it uses Application Default Credentials, and is anonymous if there are none. */
export async function credentialsAuthorizer(
  name: string,
  json: string | undefined,
  scope: string,
): Promise<Authorizer> {
  const rethrow = (error: LoginError): never => {
    throw explained(name, error, json === undefined);
  };
  const client = await clientOf(json, scope).catch(rethrow);
  return async () => (client ? Object.fromEntries(await client.getRequestHeaders().catch(rethrow)) : {});
}

async function clientOf(json: string | undefined, scope: string): Promise<AuthClient | undefined> {
  const auth = new HostAuth({
    credentials: json === undefined ? undefined : { ...JSON.parse(json.trim()) },
    scopes: [scope],
    // Nothing needs it, and to find it the library would run gcloud and call the metadata address.
    projectId: 'unused',
    clientOptions: { transporterOptions: { timeout: TIMEOUT_MS } },
  });
  const client = await auth.getClient().catch((error: Error) => {
    if (!error.message.startsWith('Could not load the default credentials')) throw error;
  });
  // Google's libraries for other languages heed it, and private endpoints rely on that.
  const { token_uri: tokenUrl = TOKEN_URL } = (auth.jsonContent ?? {}) as { token_uri?: string };
  client?.transporter.interceptors.request.add({
    async resolved(request) {
      if (String(request.url) !== TOKEN_URL) return request;
      const url = new URL(tokenUrl);
      return { ...request, url, agent: proxyAgentFor(url) };
    },
  });
  return client ?? undefined;
}

function explained(name: string, error: LoginError, isHostsOwn: boolean): Error {
  const { config, response, message } = error;
  const whose = isHostsOwn ? "this machine's default credentials" : 'the credentials';
  const refusal = (text: string): Error =>
    new ConfigError([`${name}: ${text}${isHostsOwn ? '. For public data, set withoutAuthentication' : ''}`]);
  if (response && response.status < 500 && ![408, 429].includes(response.status)) {
    const code = /^\w+$/.exec(String(response.data?.error ?? ''))?.[0] ?? '';
    const advice = "check that the key or login is still valid, and this machine's clock";
    return refusal(`Google refused ${whose} (${`${response.status} ${code}`.trim()}); ${advice}`);
  }
  if (config) return new TransientError(`${name}: Google's login failed (${response?.status ?? causeOf(error)})`);
  // The parser's message would quote the text.
  if (error.name === 'SyntaxError') return refusal(`${whose} for Google are not JSON; give the file as Google made it`);
  if (/^ERR_(OSSL|CRYPTO)/.test(causeOf(error))) {
    return refusal(`the private_key of ${whose} is no PEM key; download a new key`);
  }
  return refusal(`${whose} for Google cannot be used (${printable(shortened(message, 200))})`);
}
