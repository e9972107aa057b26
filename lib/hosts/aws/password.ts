import { GetSecretValueCommand, type SecretsManagerClient } from '@aws-sdk/client-secrets-manager';

/** Short, so that a rotated password is picked up. */
const CACHE_MS = 30_000;

/** Reads the graph's password from a secret that is the password itself, or JSON with a `password` string. */
export function passwordReader(
  client: SecretsManagerClient,
  secretArn: string,
  now: () => number,
): () => Promise<string> {
  let cached: { readonly password: string; readonly until: number } | undefined;
  return async () => {
    if (!cached || now() >= cached.until) {
      const { SecretString } = await client.send(new GetSecretValueCommand({ SecretId: secretArn }));
      const password = SecretString && passwordIn(SecretString);
      if (typeof password !== 'string') {
        throw new Error(`the secret ${secretArn} must be the graph's password, or JSON with a "password" string`);
      }
      cached = { password, until: now() + CACHE_MS };
    }
    return cached.password;
  };
}

function passwordIn(secret: string): unknown {
  if (!secret.trimStart().startsWith('{')) return secret;
  try {
    return JSON.parse(secret).password;
  } catch {
    // A password may begin with a brace.
    return secret;
  }
}
