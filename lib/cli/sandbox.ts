import { readFile, writeFile } from 'node:fs/promises';
import { type Command, InvalidArgumentError } from 'commander';

const MAX_DELAY = 60_000;

interface SandboxFlags {
  port: number;
  init?: string;
  dump?: string;
  discard?: boolean;
  count?: boolean;
  statementDelay?: number;
  rowDelay?: number;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('A port is from 0 to 65535.');
  return Number(text);
}

function parseDelay(text: string): number {
  if (!/^\d*\.?\d+$/.test(text) || Number(text) > MAX_DELAY) {
    throw new InvalidArgumentError(`Give a number from 0 to ${MAX_DELAY}.`);
  }
  return Number(text);
}

function stopSignal(): Promise<void> {
  return new Promise((resolve: () => void): void => {
    process.once('SIGTERM', resolve).once('SIGINT', resolve);
  });
}

function runInitFile(run: (ngql: string) => void, path: string, script: string): void {
  try {
    run(script);
  } catch (cause) {
    throw new Error(`${path}: ${(cause as Error).message}`, { cause });
  }
}

async function serve({ port, init, dump, discard, count, statementDelay, rowDelay }: SandboxFlags): Promise<void> {
  // Loaded here, so that the other commands start without it.
  const { startSandbox } = await import('../../sandbox/nebula/index.ts');
  const script = init ? await readFile(init, 'utf8') : '';
  const sandbox = await startSandbox({
    port,
    discard,
    count,
    statementDelayMs: statementDelay,
    rowDelayMicroseconds: rowDelay,
    password: process.env.NEBULA_PASSWORD || undefined,
  });
  try {
    if (init) runInitFile(sandbox.run, init, script);
    const stopped = stopSignal();
    console.log(`listening on ${sandbox.address}`);
    await stopped;
  } finally {
    await sandbox.close();
  }
  if (dump) await writeFile(dump, `${JSON.stringify(sandbox.dump())}\n`);
  if (!count) return;
  const counts = sandbox.counts();
  const partitionsPerStatement = counts.partitionsTouched / Math.max(1, counts.statements);
  console.log(JSON.stringify({ ...counts, partitionsPerStatement }));
}

export function addSandboxCommand(program: Command): void {
  program
    .command('sandbox')
    .description('serve an in-memory stand-in for NebulaGraph on loopback')
    .option('--port <number>', 'the port to listen on; 0 picks a free one', parsePort, 9669)
    .option('--init <file>', 'nGQL to run first')
    .option('--dump <file>', 'write the graph there as JSON on SIGTERM or SIGINT')
    .option('--discard', 'acknowledge writes without parsing or keeping them, for benchmarks')
    .option('--count', 'print counts of write requests, statements, rows, partitions, index reads and look-ups on exit')
    .option('--statement-delay <ms>', 'make a reply wait this long for each write statement', parseDelay)
    .option('--row-delay <microseconds>', 'make a reply wait this long for each row written', parseDelay)
    .action(serve);
}
