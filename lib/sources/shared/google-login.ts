import type { SecretReader } from '../connector.ts';
import type { GoogleLogin } from './keys.ts';

/** Gives the headers that prove who asks. */
export type Authorizer = () => Promise<Readonly<Record<string, string>>>;

export async function authorizer(
  name: string,
  login: GoogleLogin & { readonly endpoint?: string },
  scope: string,
  secret: SecretReader,
): Promise<Authorizer> {
  const { token, credentials, anonymous, endpoint } = login;
  if (token) return async () => ({ authorization: `Bearer ${(await secret(token)).trim()}` });
  // A login that the machine merely happens to have is shown to Google alone.
  const isGoogle = endpoint === undefined || /^https:\/\/[\w.-]+\.googleapis\.com(\/|$)/.test(endpoint);
  if (anonymous || !(credentials || isGoogle || process.env.GOOGLE_APPLICATION_CREDENTIALS)) return async () => ({});
  const { credentialsAuthorizer } = await import('./google-credentials.ts');
  return credentialsAuthorizer(name, credentials && (await secret(credentials)), scope);
}
