import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { fileWriter, ParquetWriter } from 'hyparquet-writer';
import { GRAPHDROP, startSink, timed } from './processes.ts';

// The time and memory of the smallest job, of the largest shapes, and of input that must be refused.

interface Case {
  readonly file: string;
  write(path: string): void | Promise<void>;
  /** The rows that must be written, or what the refusal must say. */
  readonly expected: number | RegExp;
  readonly thenExport?: boolean;
}

const SCHEMA = 'CREATE SPACE s(vid_type=INT64); USE s; CREATE TAG t(text string); CREATE EDGE e();';
const BLOCK = 100_000;
const textOf = (row: number): string => `row ${row} `.padEnd(250, 'of text ');

function lines(head: string, count: number, line: (row: number) => string, tail = ''): Case['write'] {
  return (path) => {
    writeFileSync(path, head);
    for (let first = 0; first < count; first += BLOCK)
      appendFileSync(
        path,
        Array.from({ length: Math.min(BLOCK, count - first) }, (_, at) => line(first + at)).join(''),
      );
    appendFileSync(path, tail);
  };
}

async function parquet(path: string): Promise<void> {
  const writer = new ParquetWriter({
    writer: fileWriter(path),
    codec: 'UNCOMPRESSED',
    schema: [
      { name: 'root', num_children: 2 },
      { name: 'id', type: 'INT32', repetition_type: 'REQUIRED' },
      { name: 'text', type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'REQUIRED' },
    ],
  });
  for (let first = 0; first < 4e6; first += BLOCK) {
    const ids = Array.from({ length: BLOCK }, (_, at) => first + at);
    const columnData = [
      { name: 'id', data: ids },
      { name: 'text', data: ids.map(textOf) },
    ];
    await writer.write({ columnData, rowGroupSize: BLOCK });
  }
  await writer.finish();
}

function bomb(path: string): void {
  writeFileSync(path, Buffer.concat([gzipSync('id\n'), ...Array(1000).fill(gzipSync(Buffer.alloc(1e7, '1\n')))]));
}

const jsonRow = (row: number): string => `${row ? ',' : ''}${JSON.stringify({ id: row, text: textOf(row) })}\n`;
const CASES: Readonly<Record<string, Case>> = {
  small: { file: 't.csv', write: lines('id,text\n', 100, (row) => `${row},a\n`), expected: 100 },
  keys: { file: 't.csv', write: lines('id\n', 20e6, (row) => `${row}\n`), expected: 20e6 },
  supernode: { file: 'e.csv', write: lines('src,dst\n', 5e6, (row) => `0,${row}\n`), expected: 5e6 },
  json: { file: 't.json', write: lines('[', 4e6, jsonRow, ']'), expected: 4e6 },
  parquet: { file: 't.parquet', write: parquet, expected: 4e6 },
  bomb: { file: 't.csv.gz', write: bomb, expected: /decompression bomb/ },
  nesting: { file: 't.json', write: lines('[{"id":', 1e7, () => '[[[[[[[[[['), expected: /nest more than/ },
  export: {
    file: 't.csv',
    write: lines('id,text\n', 2e6, (row) => `${row},a${row}\n`),
    expected: 2e6,
    thenExport: true,
  },
};

async function runCase({ file, write, expected, thenExport }: Case, cwd: string): Promise<string> {
  const read = (name: string) => JSON.parse(readFileSync(join(cwd, name), 'utf8'));
  await write(join(cwd, file));
  writeFileSync(join(cwd, 'schema.ngql'), SCHEMA);
  const sink = await startSink(join(cwd, 'schema.ngql'), thenExport ? [] : ['--discard']);
  try {
    const graphdrop = (...args: string[]): ReturnType<typeof timed> =>
      timed([process.execPath, GRAPHDROP, ...args, '--space', 's', '--address', sink.address], cwd);
    const load = await graphdrop('run', file, '--out', 'out');
    const { rows, message } = read('out/report.json');
    if (typeof expected === 'number' ? rows.written !== expected : !expected.test(message))
      throw new Error(`${rows.written} rows were written: ${message}`);
    const { seconds, peakMib, code } = thenExport ? await graphdrop('export', '--to', 'export') : load;
    if (thenExport && (code !== 0 || read('export/export.json').files[0].rows !== expected))
      throw new Error('the export is not whole');
    const megabytes = statSync(join(cwd, file)).size / 1e6;
    return `${megabytes.toFixed(0)} MB, ${seconds.toFixed(2)} s, ${peakMib.toFixed(0)} MiB`;
  } finally {
    await sink.stop();
  }
}

/** The median of five fresh processes. */
function loadMs(role: string, root: string): number {
  const bundle = fileURLToPath(new URL(`../dist/functions/${role}.mjs`, import.meta.url));
  const script =
    'const at = performance.now(); import(process.argv[1]).then(() => console.log(performance.now() - at))';
  const env = {
    AWS_REGION: 'us-east-1',
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    GRAPHDROP_RESOURCES: JSON.stringify({ deployment: 'bench', queues: {} }),
    LAMBDA_TASK_ROOT: root,
    GRAPHDROP_PASSWORD_SECRET: 'none',
  };
  const times = Array.from({ length: 5 }, () =>
    Number(execFileSync(process.execPath, ['-e', script, bundle], { env })),
  );
  return times.sort((a, b) => a - b)[2];
}

const wanted = process.argv.slice(2);
for (const [name, each] of Object.entries(CASES)) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const cwd = mkdtempSync(join(tmpdir(), 'graphdrop-extreme-'));
  console.log(`${name}: ${await runCase(each, cwd).finally(() => rmSync(cwd, { recursive: true }))}`);
}
const root = mkdtempSync(join(tmpdir(), 'graphdrop-extreme-'));
writeFileSync(join(root, 'imports.json'), '[]');
for (const role of ['splitter', 'loader', 'aggregator'])
  console.log(`the ${role}'s bundle loads in ${loadMs(role, root).toFixed(0)} ms`);
rmSync(root, { recursive: true });
