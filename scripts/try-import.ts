import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { DynamoDBClient } from '@aws-sdk/client-dynamodb';
import { formatCount } from '../lib/base/counts.ts';
import { ConfigError } from '../lib/base/errors.ts';
import { printable } from '../lib/base/quote.ts';
import { EXIT } from '../lib/cli/exit.ts';
import { formatTable } from '../lib/cli/table.ts';
import { passwordOf } from '../lib/config/environment.ts';
import type { Import } from '../lib/config/model.ts';
import { settingsProblems } from '../lib/config-file/cross-checks.ts';
import { type LoadedConfig, loadConfig } from '../lib/config-file/load.ts';
import type { Ledger } from '../lib/engine/host.ts';
import { readInbox } from '../lib/hosts/aws/arrival/inbox.ts';
import { isLoaded, type Receipt, readReceipts } from '../lib/hosts/aws/arrival/receipts.ts';
import { SUCCESS_MARKER } from '../lib/hosts/aws/arrival/route.ts';
import { credentialField, STACK_OUTPUT } from '../lib/hosts/aws/deployment.ts';
import { DynamoLedger } from '../lib/hosts/aws/dynamo-ledger.ts';
import { heldLocks } from '../lib/hosts/aws/space-locks.ts';
import type { Report } from '../lib/report/report.ts';
import { matchSources } from '../lib/sources/match.ts';
import { inNameOrder } from '../lib/sources/name-order.ts';
import { LocalStack } from '../sandbox/aws/local-stack.ts';
import { startSandbox } from '../sandbox/nebula/index.ts';
import { printRejected } from './print-rejected.ts';

const IMPORT = 'import';

export interface Trial {
  readonly config: string;
  readonly folder: string;
  /** Without one, the graph is a new sandbox. The config's own address is never used. */
  readonly address?: string;
  readonly createSchema?: boolean;
}

/** Drops a folder's files in an import's folder on the stand-ins, prints their receipts, and gives the exit code. */
export async function tryImport({ config, folder, address, createSchema }: Trial): Promise<number> {
  const loaded = loadConfig(config, process.env);
  const { base, names } = uploadsOf(loaded.import, dirname(config), folder);
  const adjust = (own: Import): Import => ({
    ...own,
    client: address ? own.client : { ...own.client, user: 'root', tls: undefined },
    settings: { ...own.settings, createSchema: createSchema || own.settings.createSchema },
  });
  const problems = settingsProblems(adjust(loaded.import));
  if (problems.length > 0) throw new ConfigError(problems);

  const password = passwordOf(loaded);
  const sandbox = address ? undefined : await startSandbox({ password });
  try {
    const graphAddress = address ?? sandbox?.address ?? '';
    console.log(`The graph is ${sandbox ? 'an empty sandbox, ' : ''}at ${graphAddress}.`);
    console.log('Synthesizing the stack, and running it on stand-ins for S3, SQS, DynamoDB and Lambda...');
    const imports = { [IMPORT]: config };
    const stack = await LocalStack.start({ imports, graphAddress, password, environment: process.env, adjust });
    try {
      return await drop(stack, loaded, base, names);
    } finally {
      await stack.stop();
    }
  } finally {
    await sandbox?.close();
  }
}

/** A config that runs on this machine has paths from its own folder, so the files keep those if its sources want them. */
function uploadsOf(config: Import, configFolder: string, folder: string): { base: string; names: string[] } {
  const names = filesIn(folder);
  const fromConfig = names.map((name) => relative(configFolder, join(folder, name)).replaceAll(sep, '/'));
  const matches = (all: readonly string[]): number =>
    all.filter((name) => !name.startsWith('../') && matchSources(config, name, false).length > 0).length;
  return matches(fromConfig) > matches(names) ? { base: configFolder, names: fromConfig } : { base: folder, names };
}

function filesIn(folder: string): string[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new ConfigError([`${folder} is not a folder; name the one that holds the files to upload`]);
  }
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
    .map((name) => name.replaceAll(sep, '/'));
  return inNameOrder(names, (name) => name);
}

async function drop(stack: LocalStack, loaded: LoadedConfig, folder: string, names: string[]): Promise<number> {
  const { trigger } = loaded.import;
  const { services } = stack;
  const fields = Object.entries(loaded.secrets).map(([name, value]) => [credentialField(IMPORT, name), value]);
  for (const { OutputKey, OutputValue } of services.stackOutputs) {
    if (OutputKey === 'LoaderSecret' || OutputKey === 'SourceSecret')
      services.secrets.set(OutputValue, JSON.stringify(Object.fromEntries(fields)));
  }
  const described = services.stackOutputs.find(({ Description }) => Description === STACK_OUTPUT.description);
  const ledger = new DynamoLedger(
    new DynamoDBClient(services.clientConfig),
    JSON.parse(`${described?.OutputValue}`).table,
  );

  const keyOf = (name: string): string => `${trigger.prefix ?? IMPORT}/${name}`;
  const isMarker = (name: string): boolean => basename(name) === SUCCESS_MARKER;
  for (const name of [...names.filter((name) => !isMarker(name)), ...names.filter(isMarker)]) {
    stack.upload({ [keyOf(name)]: readFileSync(join(folder, name)) });
  }
  if (trigger.waitForSuccess && !names.some(isMarker)) stack.upload({ [keyOf(SUCCESS_MARKER)]: '' });
  await settle(stack, ledger);
  if (trigger.schedule || trigger.onDemand) {
    const queue = services.sqs.queue(stack.template.output('StartQueue'));
    services.sqs.send(queue, JSON.stringify({ type: 'start', import: IMPORT }));
    await settle(stack, ledger);
  }

  const reports: Report[] = [];
  for (const _ending of stack.logs.filter(({ report }) => report)) {
    const job = await stack.nextJob(IMPORT);
    reports.push(job.report);
    console.log(`\nJob ${job.report.job}: ${job.report.status}`);
    printRejected(job);
  }
  const receipts = new Map<string, Receipt | undefined>();
  for (const name of names) receipts.set(name, (await readReceipts(ledger, keyOf(name)))[0]);
  printReceipts(receipts, reports);

  const isWhole = [...receipts].every(
    ([name, each]) => isMarker(name) || (each && (isLoaded(each) || each.state === 'skipped')),
  );
  if (!isWhole || reports.length === 0 || reports.some(({ status }) => !status.startsWith('succeeded')))
    return EXIT.failed;
  return reports.every(({ status }) => status === 'succeeded') ? EXIT.clean : EXIT.rejectedRows;
}

/** Waits until no job runs and none is due. A real stack would wait hours for a graph that is away. */
async function settle(stack: LocalStack, ledger: Ledger): Promise<void> {
  const { clock } = stack.services;
  for (;;) {
    await stack.drain();
    const outage = stack.logs.findLast(({ message }) => message === 'graph unavailable' || message === 'outage over');
    if (outage?.reason) throw new Error(`${outage.reason}; check --address`);
    if ((await heldLocks(ledger)).length === 0 && (await readInbox(ledger)).length === 0) return;
    const from = clock.now();
    await stack.waitFor('the next tick', () => clock.now() > from + 1000);
  }
}

function printReceipts(receipts: ReadonlyMap<string, Receipt | undefined>, reports: readonly Report[]): void {
  const rows = [...receipts].map(([name, receipt]) => [
    printable(name),
    receipt?.state ?? 'no receipt',
    ...(['read', 'written', 'rejected'] as const).map((count) =>
      receipt?.rows ? formatCount(receipt.rows[count]) : '',
    ),
  ]);
  console.log(`\n${formatTable(['file', 'receipt', 'read', 'written', 'rejected'], rows)}`);
  for (const [name, receipt] of receipts) if (receipt?.reason) console.log(printable(`${name}: ${receipt.reason}`));
  const reasons = new Set([...receipts.values()].map((receipt) => receipt?.reason));
  for (const { job, message } of reports)
    if (message && !reasons.has(message)) console.log(printable(`${job}: ${message}`));
}
