import type { SecretReader } from '../connector.ts';
import type { Login } from './keys.ts';
import { Link } from './link.ts';
import type { Session } from './session.ts';

/** Runs `work` in a session. Once `signal` is aborted, the connection is dropped and its reason is thrown. */
export async function withSession<T>(
  login: Login,
  secret: SecretReader,
  work: (session: Session) => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const [password, key] = await Promise.all([login.password, login.key].map((name) => name && secret(name)));
  const { openSession } = await (login.engine === 'postgres' ? import('./postgres.ts') : import('./mysql.ts'));
  const link = new Link(login, { password, key }, signal);
  try {
    return await work(await openSession(link));
  } finally {
    await link.close();
  }
}
