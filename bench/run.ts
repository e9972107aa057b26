import { writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { formatTable } from '../lib/cli/table.ts';
import { type Bar, chart } from './chart.ts';
import { type Measurement, measure, medians, type Setup, type Tool } from './measure.ts';
import { GRAPHDROP } from './processes.ts';
import { prepareWorkload, WORKLOADS, type WorkloadName } from './workloads.ts';

const { values: flags } = parseArgs({
  options: {
    peer: { type: 'string' },
    rows: { type: 'string', default: '10000000' },
    runs: { type: 'string', default: '3' },
    workloads: { type: 'string', default: WORKLOADS.join() },
    batch: { type: 'string', default: '128' },
    connections: { type: 'string', default: '10' },
    /** Each tool on its defaults, against a sink that takes 2 ms a statement and 20 µs a row. */
    'slow-sink': { type: 'boolean' },
    'chunk-size': { type: 'string' },
    'no-count': { type: 'boolean' },
    data: { type: 'string', default: join(tmpdir(), 'graphdrop-bench') },
    chart: { type: 'string' },
  },
});

const chunking = flags['chunk-size'] ? ['--chunk-size', flags['chunk-size']] : [];
const tools: Tool[] = [
  { name: 'graphdrop', command: [process.execPath, GRAPHDROP, ...chunking] },
  ...(flags.peer ? [{ name: 'nebula-importer', command: [resolve(flags.peer)] }] : []),
];
const pace = flags['slow-sink'] ? undefined : { batch: Number(flags.batch), connections: Number(flags.connections) };
const sinkFlags = flags['slow-sink'] ? ['--statement-delay', '2', '--row-delay', '20'] : [];

/** In an untimed run, the sink parses and counts what it gets. Returns the partitions of a mean statement. */
async function checkCount(tool: Tool, { workload }: Setup): Promise<string> {
  // The peer sends a bad cell as it is, which the sink cannot parse.
  if (flags['no-count'] || (workload.name === 'dirty' && tool !== tools[0])) return 'not counted';
  const { counts, report } = await measure(tool, { workload, pace, sinkFlags: ['--count'] });
  const { rejected = 0, superseded = 0 } = workload.name === 'dirty' ? (report?.rows ?? {}) : {};
  const expected = workload.rows - rejected - superseded;
  if (counts?.rows !== expected)
    throw new Error(`the sink got ${counts?.rows} of ${expected} rows of ${workload.name} from ${tool.name}`);
  return counts.partitionsPerStatement.toFixed(2);
}

function phasesOf({ report }: Measurement): string {
  const phases = report?.timings.phases.filter(({ seconds }) => seconds >= 0.05) ?? [];
  return phases.map(({ name, seconds }) => `${name} ${seconds.toFixed(2)}`).join(', ');
}

console.log(
  `${cpus().length} x ${cpus()[0].model}, Node ${process.version}; the median of ${flags.runs} runs; the sink is no database`,
);
const table: string[][] = [];
const bars: Bar[] = [];
for (const name of flags.workloads.split(',') as WorkloadName[]) {
  if (!WORKLOADS.includes(name)) throw new Error(`--workloads takes some of ${WORKLOADS.join()}`);
  const setup = { workload: prepareWorkload(name, Number(flags.rows), flags.data), pace, sinkFlags };
  const { rows } = setup.workload;
  for (const [at, result] of (await medians(tools, setup, Number(flags.runs))).entries()) {
    const { seconds, cpuSeconds, peakMib } = result;
    const figures = [rows / seconds, rows / cpuSeconds, peakMib].map((value) => Math.round(value).toLocaleString('en'));
    const times = [seconds, cpuSeconds].map((value) => value.toFixed(2));
    table.push([name, tools[at].name, ...times, ...figures, await checkCount(tools[at], setup), phasesOf(result)]);
    bars.push({ workload: name, tool: tools[at].name, rowsPerSecond: rows / seconds });
  }
}
console.log(
  formatTable(['workload', 'tool', 's', 'CPU s', 'rows/s', 'rows/CPU s', 'peak MiB', 'partitions', 'phases, s'], table),
);
if (flags.chart) writeFileSync(flags.chart, chart(bars));
