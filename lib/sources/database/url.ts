import { userInfo } from 'node:os';
import { unescape as percentDecode } from 'node:querystring';

export type Engine = 'postgres' | 'mysql';

/** `verify-ca` checks who signed the server's certificate, and `verify-full` also that it names the host. */
export type SslMode = 'disable' | 'no-verify' | 'verify-ca' | 'verify-full';

/** What a database's URL says. */
export interface DatabaseUrl {
  readonly engine: Engine;
  readonly host: string;
  readonly port: number;
  /** A Unix socket, which takes the place of the host. PostgreSQL's is named by its folder. */
  readonly socket?: string;
  readonly database: string;
  readonly user: string;
  readonly password?: string;
  readonly sslMode: SslMode;
  readonly sslFiles: { readonly ca?: string; readonly cert?: string; readonly key?: string };
  /** Where tables are looked for, in place of the user's own search path. */
  readonly schemas?: readonly string[];
  /** The URL without its password. */
  readonly shown: string;
}

/** JDBC puts its name before the scheme, and SQLAlchemy a driver's after it. */
const SCHEME = /^\s*(?:jdbc:)?(postgres(?:ql)?|mysql|mariadb)(?:\+\w+)?:\/\//i;
const PORTS = { postgres: 5432, mysql: 3306 };
const ENCODING_ADVICE = 'percent-encode any @ / ? or # in the password, or take the password out of the URL';

/** Each parameter's spellings, in lower case and without dashes or underscores. */
const PARAMETERS = {
  user: ['user'],
  password: ['password'],
  socket: ['host', 'socket', 'unixsocket'],
  schemas: ['schema', 'currentschema'],
  sslMode: ['sslmode', 'ssl', 'usessl'],
  ca: ['sslrootcert', 'sslca'],
  cert: ['sslcert'],
  key: ['sslkey'],
  // Hosting services put these in the URLs that they hand out. None changes what is read.
  ignored: ['applicationname', 'connecttimeout', 'charset', 'channelbinding', 'pgbouncer', 'servertimezone'],
};
type Parameters = Partial<Record<keyof typeof PARAMETERS, string>>;

/** Other clients check nothing under `require`, which leaves the password to whoever answers. */
const SSL_MODES: Readonly<Record<SslMode, readonly string[]>> = {
  disable: ['disable', 'disabled', 'false'],
  'no-verify': ['noverify'],
  'verify-ca': ['verifyca'],
  'verify-full': ['verifyfull', 'verifyidentity', 'require', 'required', 'true'],
};

export function engineOf(url: string): Engine | undefined {
  const scheme = SCHEME.exec(url)?.[1].toLowerCase();
  return scheme === undefined ? undefined : scheme.startsWith('postgres') ? 'postgres' : 'mysql';
}

export function isLoopback(host: string): boolean {
  return /^(localhost|127(\.\d+){3}|::1)$/i.test(host);
}

/** Text is what is wrong with it. It quotes nothing, as a stray character can put the password in any part. */
export function parseDatabaseUrl(written: string): DatabaseUrl | string {
  const engine = engineOf(written);
  const url = engine && URL.parse(written.trim().replace(SCHEME, `${engine}://`));
  if (!url || url.hash || url.pathname.includes('@') || url.host.includes(',')) {
    return `this is not a URL of the form ${engine ?? 'postgres'}://USER@HOST:PORT/DATABASE; ${ENCODING_ADVICE}`;
  }
  const pairs = url.search.slice(1).split('&').filter(Boolean);
  const parameters: Parameters = {};
  for (const pair of pairs) {
    const name = nameIn(PARAMETERS, pair.split('=')[0]);
    if (name === undefined || (name !== 'password' && /@.*\//.test(pair))) {
      return `the URL has a parameter other than sslmode, sslrootcert, sslcert, sslkey, schema, socket, user and password; remove it, or ${ENCODING_ADVICE}`;
    }
    parameters[name] = percentDecode(pair.slice(pair.indexOf('=') + 1));
  }
  const { socket, schemas, ca, cert, key, sslMode: mode = 'prefer' } = parameters;
  const database = percentDecode(url.pathname.slice(1).replace(/\/$/, ''));
  if (database === '') return `the URL names no database; write ${engine}://USER@HOST:PORT/DATABASE`;
  if (socket !== undefined && !socket.startsWith('/')) return "a socket's path starts with /; a host goes after the //";
  if (!cert !== !key) return 'sslcert and sslkey go together; give both';
  const host = url.hostname.replace(/^\[|\]$/g, '').toLowerCase() || 'localhost';
  const usualMode = socket || (isLoopback(host) && !ca && !cert) ? 'disable' : 'verify-full';
  const sslMode = /^(prefer(red)?|allow)$/i.test(mode) ? usualMode : nameIn(SSL_MODES, mode);
  if (sslMode === undefined) return 'sslmode must be verify-full, verify-ca, no-verify or disable';

  const password = percentDecode(url.password) || parameters.password || undefined;
  url.password = '';
  url.search = pairs.filter((pair) => nameIn(PARAMETERS, pair.split('=')[0]) !== 'password').join('&');
  return {
    engine,
    host,
    port: Number(url.port) || PORTS[engine],
    socket,
    database,
    user: percentDecode(url.username) || parameters.user || userInfo().username,
    password,
    sslMode,
    sslFiles: { ca: ca === 'system' ? undefined : ca, cert, key },
    schemas: schemas?.split(','),
    shown: url.href,
  };
}

function nameIn<Name extends string>(spellings: Record<Name, readonly string[]>, written: string): Name | undefined {
  const folded = written.toLowerCase().replace(/[-_]/g, '');
  return (Object.keys(spellings) as Name[]).find((name) => spellings[name].includes(folded));
}
