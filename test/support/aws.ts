import { mkdtempSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { DynamoLedger } from '../../lib/hosts/aws/dynamo-ledger.ts';
import { LocalStack } from '../../sandbox/aws/local-stack.ts';
import { startSandbox } from '../../sandbox/nebula/index.ts';

/**
 * A sandbox, and one synthesized stack that loads into it. `imports` has config files by name, and each name is a
 * folder of the drop bucket.
 *
 *     const { stack, sandbox, stop } = await startAws({ people: 'people/import.yaml' });
 *     stack.upload(filesIn('people', 'people'));
 *     const { report, read } = await stack.nextJob('people');
 */
export async function startAws(imports, stackOptions = {}) {
  const sandbox = await startSandbox();
  const stack = await LocalStack.start({
    imports,
    graphAddress: sandbox.address,
    password: 'nebula',
    ...stackOptions,
  }).catch(async (error) => {
    await sandbox.close();
    throw error;
  });
  return { stack, sandbox, stop: () => stack.stop().finally(() => sandbox.close()) };
}

/** A folder's data files, keyed for upload under `prefix`. */
export function filesIn(folder, prefix) {
  return Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter(
        (name) => statSync(join(folder, name)).isFile() && !/\.(yaml|ngql|json|md)$|^ORIGIN$|^library\b/.test(name),
      )
      .map((name) => [`${prefix}/${name}`, readFileSync(join(folder, name))]),
  );
}

/** Writes configs that are given as objects to a folder, by default a new one. Returns it, and their paths by name. */
export function writeConfigs(configs, folder = mkdtempSync(join(tmpdir(), 'graphdrop-configs-'))) {
  const imports = {};
  for (const [name, config] of Object.entries(configs)) {
    imports[name] = join(folder, `${name}.json`);
    writeFileSync(imports[name], JSON.stringify(config));
  }
  return { folder, imports };
}

/** Loads `*.csv`, with the columns `id` and `name`, into the tag `person`. */
export function peopleConfig(spaceName, more = {}) {
  return {
    sources: [{ path: '*.csv', tags: [{ name: 'person', id: { column: 'id' }, props: [{ name: 'name' }] }] }],
    ...more,
    manager: { spaceName, ...more.manager },
  };
}

export function peopleSchema(space) {
  return `CREATE SPACE ${space}(partition_num=3, vid_type=INT64); USE ${space}; CREATE TAG person(name string);`;
}

let tables = 0;

/** A ledger on a new table of the stand-ins. */
export async function newDynamoLedger(services, client = new DynamoDBClient(services.clientConfig)) {
  const table = `ledger-${++tables}`;
  await services.createTable({
    TableName: table,
    BillingMode: 'PAY_PER_REQUEST',
    KeySchema: [
      { AttributeName: 'group', KeyType: 'HASH' },
      { AttributeName: 'id', KeyType: 'RANGE' },
    ],
    AttributeDefinitions: ['group', 'id'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
  });
  return { ledger: new DynamoLedger(client, table), table, client };
}
