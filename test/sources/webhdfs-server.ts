import { serve } from './support.ts';

const WRITTEN = Date.parse('2024-03-31T08:00:00Z');

/**
 * A NameNode and a DataNode with these files, as the WebHDFS reference describes them. A file's `length` is what the
 * NameNode tells, which lags while the file is open. Only `hdfs`, or the token `issued`, may read.
 */
export async function startHdfs(contents, { hasKerberos = false } = {}) {
  const files = new Map();
  const put = (path, content, more) => {
    const body = Buffer.from(content);
    files.set(path, { body, length: body.length, modificationTime: WRITTEN, ...more });
  };
  for (const [path, content] of Object.entries(contents)) put(path, content);
  const pathOf = ({ pathname }) => decodeURIComponent(pathname.replace(/^\/webhdfs\/v1/, '')).replace(/\/$/, '');
  const below = (folder) => [...files.keys()].filter((path) => path.startsWith(`${folder}/`));
  const statusOf = (path, pathSuffix) => {
    const { body, length = 0, modificationTime = WRITTEN } = files.get(path) ?? {};
    return { pathSuffix, type: body ? 'FILE' : 'DIRECTORY', length, modificationTime, owner: 'hdfs' };
  };

  const cuts = [];
  const dataNode = await serve((_, response, url) => {
    const [offset, length] = ['offset', 'length'].map((name) => Number(url.searchParams.get(name)));
    const part = files.get(pathOf(url)).body.subarray(offset, offset + length);
    // With no length, a reply that breaks off looks whole.
    response.removeHeader('transfer-encoding');
    response.writeHead(200, { connection: 'close' }).end(part.subarray(0, cuts.shift()));
  });
  const nameNode = await serve((request, response, url) => {
    const [path, query] = [pathOf(url), url.searchParams];
    if (hasKerberos && !query.has('delegation'))
      return response.writeHead(401, { 'www-authenticate': 'Negotiate' }).end();
    if (hasKerberos && query.get('delegation') !== 'issued') {
      return fail(response, 403, 'InvalidToken', `token (${query.get('delegation')}) can't be found in cache`);
    }
    if (!hasKerberos && query.get('user.name') !== 'hdfs') {
      return fail(response, 403, 'AccessControlException', 'Permission denied: user=dr.who, access=EXECUTE');
    }
    if (!files.has(path) && below(path).length === 0) {
      return fail(response, 404, 'FileNotFoundException', `File does not exist: ${path}`);
    }
    if (query.get('op') === 'OPEN') return response.writeHead(307, { location: dataNode.url + request.url }).end();
    if (query.get('op') === 'GETFILESTATUS') return response.end(JSON.stringify({ FileStatus: statusOf(path, '') }));
    const names = new Set(below(path).map((each) => each.slice(path.length + 1).split('/')[0]));
    const FileStatus = files.has(path)
      ? [statusOf(path, '')]
      : [...names].map((name) => statusOf(`${path}/${name}`, name));
    response.end(JSON.stringify({ FileStatuses: { FileStatus } }));
  });
  const listed = () =>
    nameNode.requests
      .filter(({ url }) => url.includes('LISTSTATUS'))
      .map(({ url }) => pathOf(new URL(url, nameNode.url)));
  return { address: new URL(nameNode.url).host, put, cuts, listed };
}

export function fail(response, status, exception, message) {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ RemoteException: { exception, message } }));
}
