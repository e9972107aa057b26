import { writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { formatTable } from '../lib/cli/table.ts';
import { type Bar, chart } from './chart.ts';
import { measure, medians, phasesOf, type Tool } from './measure.ts';
import { GRAPHDROP } from './processes.ts';
import { prepareShape, SHAPES } from './shapes.ts';
import { prepareWorkload, WORKLOADS, type WorkloadName } from './workloads.ts';

const { values: flags } = parseArgs({
  options: {
    peer: { type: 'string' },
    /** Each of these three lists is a part of the benchmark. With none given, all of it runs. */
    workloads: { type: 'string' },
    shapes: { type: 'string' },
    counts: { type: 'string' },
    rows: { type: 'string' },
    runs: { type: 'string', default: '3' },
    batch: { type: 'string', default: '1000' },
    connections: { type: 'string', default: '10' },
    /** Each tool on its defaults, against a sink that takes 2 ms a statement and 20 µs a row. */
    'slow-sink': { type: 'boolean' },
    'chunk-size': { type: 'string' },
    data: { type: 'string', default: join(tmpdir(), 'graphdrop-bench') },
    chart: { type: 'string' },
  },
});

const chunking = flags['chunk-size'] ? ['--chunk-size', flags['chunk-size']] : [];
const graphdrop: Tool = { name: 'graphdrop', command: [process.execPath, GRAPHDROP, ...chunking] };
const tools = [graphdrop, ...(flags.peer ? [{ name: 'nebula-importer', command: [resolve(flags.peer)] }] : [])];
const pace = flags['slow-sink'] ? undefined : { batch: Number(flags.batch), connections: Number(flags.connections) };
const sinkFlags = flags['slow-sink'] ? ['--statement-delay', '2', '--row-delay', '20'] : [];
const runs = Number(flags.runs);
const whole = (value: number): string => Math.round(value).toLocaleString('en');

function chosen<Name extends string>(
  part: 'workloads' | 'shapes' | 'counts',
  known: readonly Name[],
  usual: readonly Name[] = known,
): readonly Name[] {
  if ((flags.workloads ?? flags.shapes ?? flags.counts) === undefined) return usual;
  const names = (flags[part]?.split(',') ?? []) as Name[];
  if (names.some((name) => !known.includes(name))) throw new Error(`--${part} takes some of ${known.join()}`);
  return names;
}

function print(header: string[], table: string[][]): void {
  if (table.length > 0) console.log(`\n${formatTable(header, table)}`);
}

async function timeWorkloads(names: readonly WorkloadName[], size: number): Promise<void> {
  const table: string[][] = [];
  const bars: Bar[] = [];
  for (const name of names) {
    const setup = { workload: prepareWorkload(name, size, flags.data), pace, sinkFlags };
    const { rows } = setup.workload;
    const entrants = tools.map((tool) => [tool, setup] as const);
    const results = await medians(entrants, runs, 'seconds');
    for (const [at, result] of results.entries()) {
      const { seconds, cpuSeconds, peakMib } = result;
      const times = [seconds, cpuSeconds, results[results.length - 1].seconds / seconds].map((each) => each.toFixed(2));
      const figures = [rows / seconds, rows / cpuSeconds, peakMib].map(whole);
      table.push([name, tools[at].name, ...times, ...figures, phasesOf(result)]);
      bars.push({ workload: name, tool: tools[at].name, rowsPerSecond: rows / seconds });
    }
  }
  print(['workload', 'tool', 's', 'CPU s', 'speed ratio', 'rows/s', 'rows/CPU s', 'peak MiB', 'phases, s'], table);
  if (flags.chart) writeFileSync(flags.chart, chart(bars));
}

async function timeShapes(wanted: readonly string[], rows: number): Promise<void> {
  const names = [...new Set(wanted.flatMap((name) => [SHAPES[name].against ?? name, name]))];
  const entrants = names.map((name) => [graphdrop, { workload: prepareShape(name, rows, flags.data), pace }] as const);
  const results = await medians(entrants, runs, 'cpuSeconds');
  const table = results.map((result, at) => {
    const { against, written: [least, most] = [1, 1] } = SHAPES[names[at]];
    const { read = 0, written = 0 } = result.report?.rows ?? {};
    if (read !== rows || written < least * rows || written > most * rows)
      throw new Error(`of ${rows} rows of ${names[at]}, ${read} were read and ${written} written`);
    const { cpuSeconds, peakMib } = result;
    const ratio = against
      ? `${(cpuSeconds / results[names.indexOf(against)].cpuSeconds).toFixed(2)} of ${against}`
      : '';
    return [names[at], cpuSeconds.toFixed(2), ratio, whole(rows / cpuSeconds), whole(peakMib), phasesOf(result)];
  });
  print(['shape', 'CPU s', 'CPU ratio', 'rows/CPU s', 'peak MiB', 'phases, s'], table);
}

/** In these untimed runs each tool is on its defaults, and the sink parses and counts what it gets. */
async function countServerWork(names: readonly WorkloadName[], size: number): Promise<void> {
  const table: string[][] = [];
  for (const name of names) {
    const workload = prepareWorkload(name, size, flags.data);
    // The peer sends a bad cell as it is, which the sink cannot parse.
    for (const tool of workload.hasBadRows ? [graphdrop] : tools) {
      const { counts, report } = await measure(tool, { workload, sinkFlags: ['--count'] });
      const { rejected = 0, superseded = 0 } = workload.hasBadRows ? (report?.rows ?? {}) : {};
      const expected = workload.rows - rejected - superseded;
      if (counts?.rows !== expected)
        throw new Error(`the sink got ${counts?.rows} of ${expected} rows of ${name} from ${tool.name}`);
      const work = [counts.statements, counts.partitionsTouched, counts.indexReads, counts.lookUps];
      table.push([name, tool.name, ...work.map((count) => ((1000 * count) / expected).toFixed(1))]);
    }
  }
  print(['for 1,000 rows of', 'tool', 'statements', 'Raft writes', 'index reads', 'look-ups'], table);
}

const timed = chosen('workloads', WORKLOADS, ['social', 'wide', 'many', 'dirty']);
const shapes = chosen('shapes', Object.keys(SHAPES));
const counted = chosen('counts', WORKLOADS);
console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.version}; the median of ${runs} runs; the sink is no database`,
);
await timeWorkloads(timed, Number(flags.rows ?? 10e6));
await timeShapes(shapes, Number(flags.rows ?? 3e6));
await countServerWork(counted, Number(flags.rows ?? 2e6));
