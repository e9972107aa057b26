import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { WriteCounts } from '../sandbox/nebula/types.ts';
import { SPACE } from './data-folder.ts';
import { type Cost, GRAPHDROP, startSink, timed } from './processes.ts';
import type { Workload } from './workloads.ts';

export interface Tool {
  readonly name: string;
  /** It is given `--config FILE` after these. */
  readonly command: readonly string[];
}

export interface Setup {
  readonly workload: Workload;
  /** Without it, each tool runs on its defaults. */
  readonly pace?: { readonly batch: number; readonly connections: number };
  readonly sinkFlags?: readonly string[];
}

export interface Measurement extends Cost {
  /** What a sink with `--count` received. */
  readonly counts?: WriteCounts;
  /** graphdrop's own report. */
  readonly report?: {
    readonly rows: Record<string, number>;
    readonly timings: { readonly phases: readonly { name: string; seconds: number }[] };
  };
}

function writeConfig({ folder, sources }: Workload, address: string, pace: Setup['pace'], cwd: string): string {
  const client = { version: 'v3', address, user: 'root', password: 'nebula', concurrencyPerAddress: pace?.connections };
  const placed = sources.map((source) => ({ ...source, path: join(folder, source.path) }));
  const path = join(cwd, 'import.yaml');
  writeFileSync(path, stringify({ client, manager: { spaceName: SPACE, batch: pace?.batch }, sources: placed }));
  return path;
}

/** One run, against a sink of its own on loopback. */
export async function measure(tool: Tool, { workload, pace, sinkFlags = [] }: Setup): Promise<Measurement> {
  const sink = await startSink(join(workload.folder, 'schema.ngql'), ['--discard', ...sinkFlags]);
  const cwd = mkdtempSync(join(tmpdir(), 'graphdrop-run-'));
  try {
    const isOurs = tool.command.includes(GRAPHDROP);
    const config = writeConfig(workload, sink.address, pace, cwd);
    const cost = await timed([...tool.command, '--config', config, ...(isOurs ? ['--out', 'out'] : [])], cwd);
    if (cost.code !== 0 && !workload.hasBadRows)
      throw new Error(`${tool.name} exited with ${cost.code} on ${workload.name}`);
    const counted = await sink.stop();
    const report = isOurs ? JSON.parse(readFileSync(join(cwd, 'out/report.json'), 'utf8')) : undefined;
    return { ...cost, counts: counted && JSON.parse(counted), report };
  } finally {
    await sink.stop();
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The entrants take turns, so that a machine's moods fall on all alike. Gives each one's median run. */
export async function medians(
  entrants: readonly (readonly [Tool, Setup])[],
  runs: number,
  by: 'seconds' | 'cpuSeconds',
): Promise<Measurement[]> {
  const all = entrants.map((): Measurement[] => []);
  for (let run = 0; run < runs; run++)
    for (const [at, [tool, setup]] of entrants.entries()) all[at].push(await measure(tool, setup));
  return all.map((own) => own.sort((a, b) => a[by] - b[by])[runs >> 1]);
}

export function phasesOf({ report }: Measurement): string {
  const phases = report?.timings.phases.filter(({ seconds }) => seconds >= 0.05) ?? [];
  return phases.map(({ name, seconds }) => `${name} ${seconds.toFixed(2)}`).join(', ');
}
