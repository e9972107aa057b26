import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CHUNK_GRAPH_FILE, filesOfFunction } from '../../../infra/function-files.ts';
import { SOURCE_KINDS } from '../../../lib/sources/connectors.ts';

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), 'utf8');
const graph = JSON.parse(read(`dist/functions/${CHUNK_GRAPH_FILE}`));
const ALL_KINDS = [...SOURCE_KINDS.values()].map(({ name }) => name);

/** A piece of text from each library's own code. */
const LIBRARIES = {
  ssh2: 'Host denied (verification failed)',
  'basic-ftp': 'transfer strategies',
  kafka: 'PLT_KFK_',
  google: 'application_default_credentials.json',
  pg: 'SCRAM-SERVER-FIRST-MESSAGE',
  mysql2: 'PROTOCOL_CONNECTION_LOST',
  yauzl: 'central directory record signature',
  hyparquet: 'footer != PAR1',
};

function librariesOf(role, kinds) {
  const code = filesOfFunction(graph, role, new Set(kinds)).map((file) => read(`dist/functions/${file}`));
  const text = code.join('').replaceAll('\\\n', '');
  return Object.keys(LIBRARIES).filter((name) => text.includes(LIBRARIES[name]));
}

test('the splitter carries the formats, and the connectors that its stack uses', () => {
  expect(librariesOf('splitter', ALL_KINDS)).toEqual(Object.keys(LIBRARIES));
  expect(librariesOf('splitter', [])).toEqual(['yauzl', 'hyparquet']);
  expect(librariesOf('splitter', ['sftp', 'gsheet', 'postgres'])).toEqual([
    'ssh2',
    'google',
    'pg',
    'yauzl',
    'hyparquet',
  ]);
});

test.each(['loader', 'aggregator'])('the %s carries none of them', (role) => {
  expect(librariesOf(role, ALL_KINDS)).toEqual([]);
});

test('and so no other step may load one', () => {
  const steps = readdirSync(new URL('../../../lib/steps', import.meta.url), { recursive: true });
  const loaders = steps.filter(
    (file) => file.endsWith('.ts') && /\b(connectorFor|loadFormat)\(/.test(read(`lib/steps/${file}`)),
  );
  expect(loaders.filter((file) => !/^(stage|extract)\b/.test(file))).toEqual([]);
});
