import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { ConfigError } from '../lib/base/errors.ts';
import { EXIT } from '../lib/cli/exit.ts';
import { formatTable } from '../lib/cli/table.ts';
import { Graph } from '../lib/nebula/graph.ts';
import { formatValue } from '../lib/nebula/ngql/format-value.ts';
import { type FinishedJob, LocalStack } from '../sandbox/aws/local-stack.ts';
import { startSandbox } from '../sandbox/nebula/index.ts';
import { printRejected } from './print-rejected.ts';
import { type Trial, tryImport } from './try-import.ts';

const EXAMPLES = fileURLToPath(new URL('../examples', import.meta.url));
const PASSWORD = 'nebula';
const QUERY =
  'GO FROM "ALD" OVER crossing YIELD properties($$).name AS destination, properties(edge).departs AS departs, ' +
  'properties(edge).fare AS fare';

// The warning is about SDK releases to come, and ours is pinned.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const program = new Command('npm start --')
  .description('Drop files in a bucket on local stand-ins for AWS. With no arguments, it drops examples/.')
  .argument('[dir]', "the folder whose files go into the import's folder of the bucket")
  .option('--config <file>', 'your own import')
  .option('--address <host:port>', "the graph to write to; by default an empty sandbox, and never the config's")
  .option('--create-schema', 'create the space, tags and edge types that are missing')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? EXIT.clean : EXIT.usage))
  .parse();

try {
  const { config, ...flags } = program.opts<Partial<Omit<Trial, 'folder'>>>();
  const [folder] = program.args;
  // npm runs a script in the package's folder, wherever it was typed.
  const typed = (path: string): string => resolve(process.env.INIT_CWD ?? '', path);
  if (process.argv.length === 2) await runExamples();
  else if (config && folder)
    process.exitCode = await tryImport({ ...flags, config: typed(config), folder: typed(folder) });
  else throw new ConfigError(['name both the config and the folder: npm start -- --config FILE DIR']);
} catch (error) {
  console.error(`error: ${(error as Error).message}`);
  process.exitCode = error instanceof ConfigError ? EXIT.usage : EXIT.failed;
}

async function runExamples(): Promise<void> {
  const sandbox = await startSandbox({ password: PASSWORD });
  try {
    sandbox.run(readFileSync(join(EXAMPLES, 'schema.ngql'), 'utf8'));
    console.log(`The sandbox, a stand-in for NebulaGraph, is on ${sandbox.address}.`);
    console.log('Synthesizing the stack, and running it on stand-ins for S3, SQS, DynamoDB and Lambda...');
    const job = await dropExamples(sandbox.address);
    printReport(job);
    if (job.report.status.startsWith('succeeded')) await printAnswer(sandbox.address, job.report.space);
    else process.exitCode = 1;
  } finally {
    await sandbox.close();
  }
}

async function dropExamples(graphAddress: string): Promise<FinishedJob> {
  const imports = { examples: join(EXAMPLES, 'import.yaml') };
  const stack = await LocalStack.start({ imports, graphAddress, password: PASSWORD });
  try {
    // The library is the example of init, and no part of this import.
    const isOwn = (name: string): boolean => name.endsWith('.csv') && !name.startsWith('library');
    const names = readdirSync(EXAMPLES, { recursive: true, encoding: 'utf8' }).filter(isOwn);
    for (const name of names) {
      const key = `examples/${name.replaceAll(sep, '/')}`;
      stack.upload({ [key]: readFileSync(join(EXAMPLES, name)) });
      console.log(`  uploaded s3://${stack.dropBucket.name}/${key}`);
    }
    return await stack.nextJob('examples');
  } finally {
    await stack.stop();
  }
}

function printReport(job: FinishedJob): void {
  const { report } = job;
  console.log(`\nJob ${report.job}: ${report.status}`);
  if (report.message) console.log(report.message);
  const files = [...report.files, { file: 'in all', rows: report.rows }];
  console.log(
    formatTable(
      ['file', 'read', 'written', 'rejected'],
      files.map(({ file, rows }) => [file, rows.read, rows.written, rows.rejected].map(String)),
    ),
  );
  printRejected(job);
}

async function printAnswer(address: string, space: string): Promise<void> {
  const client = { addresses: [address], user: 'root', connectionsPerAddress: 1, retryInitialMs: 0 };
  const graph = new Graph({ client, password: PASSWORD, space, connections: 1, retryMs: 0 });
  try {
    const { columns, rows } = await graph.executeOnce(QUERY);
    console.log(`\nWhere can one sail from Aldermouth?\n${QUERY}`);
    console.log(
      formatTable(
        columns,
        rows.map((row) => row.map(formatValue)),
      ),
    );
  } finally {
    await graph.close();
  }
}
