import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Cost, GRAPHDROP, startSink, timed } from './processes.ts';
import { type Workload, writeConfig } from './workloads.ts';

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
  readonly counts?: { readonly rows: number; readonly partitionsPerStatement: number };
  /** graphdrop's own report. */
  readonly report?: {
    readonly rows: Record<string, number>;
    readonly timings: { readonly phases: readonly { name: string; seconds: number }[] };
  };
}

/** One run, against a sink of its own on loopback. */
export async function measure(tool: Tool, { workload, pace, sinkFlags = [] }: Setup): Promise<Measurement> {
  const sink = await startSink(join(workload.folder, 'schema.ngql'), ['--discard', ...sinkFlags]);
  const cwd = mkdtempSync(join(tmpdir(), 'graphdrop-run-'));
  try {
    const isOurs = tool.command.includes(GRAPHDROP);
    const config = writeConfig(workload, sink.address, pace);
    const cost = await timed([...tool.command, '--config', config, ...(isOurs ? ['--out', 'out'] : [])], cwd);
    if (cost.code !== 0 && workload.name !== 'dirty')
      throw new Error(`${tool.name} exited with ${cost.code} on ${workload.name}`);
    const counted = await sink.stop();
    const report = isOurs ? JSON.parse(readFileSync(join(cwd, 'out/report.json'), 'utf8')) : undefined;
    return { ...cost, counts: counted && JSON.parse(counted), report };
  } finally {
    await sink.stop();
    rmSync(cwd, { recursive: true, force: true });
  }
}

/** The tools take turns, so that a machine's moods fall on all alike. Gives each tool's run of median time. */
export async function medians(tools: readonly Tool[], setup: Setup, runs: number): Promise<Measurement[]> {
  const all = tools.map((): Measurement[] => []);
  for (let run = 0; run < runs; run++)
    for (const [at, tool] of tools.entries()) all[at].push(await measure(tool, setup));
  return all.map((own) => own.sort((a, b) => a.seconds - b.seconds)[runs >> 1]);
}
