import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { type Workload, writeConfig } from './workloads.ts';

export const GRAPHDROP = fileURLToPath(new URL('../dist/cli/graphdrop.js', import.meta.url));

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

export interface Measurement {
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMib: number;
  /** What a sink with `--count` received. */
  readonly counts?: { readonly rows: number; readonly partitionsPerStatement: number };
  /** graphdrop's own report. */
  readonly report?: {
    readonly rows: Record<string, number>;
    readonly timings: { readonly phases: readonly { name: string; seconds: number }[] };
  };
}

/** One whole process, timed by GNU time, against a sink of its own on loopback. */
export async function measure(tool: Tool, { workload, pace, sinkFlags = [] }: Setup): Promise<Measurement> {
  const schema = join(workload.folder, 'schema.ngql');
  const sink = spawn(
    process.execPath,
    [GRAPHDROP, 'sandbox', '--discard', '--port', '0', '--init', schema, ...sinkFlags],
    {
      stdio: ['ignore', 'pipe', 'inherit'],
    },
  );
  const lines = createInterface({ input: sink.stdout })[Symbol.asyncIterator]();
  const cwd = mkdtempSync(join(tmpdir(), 'graphdrop-run-'));
  try {
    const config = writeConfig(workload, (await lines.next()).value.replace('listening on ', ''), pace);
    const isOurs = tool.command.includes(GRAPHDROP);
    const args = [
      '-f',
      '%U %S %M',
      '-o',
      'time',
      ...tool.command,
      '--config',
      config,
      ...(isOurs ? ['--out', 'out'] : []),
    ];
    const startedAt = performance.now();
    const [code] = await once(spawn('/usr/bin/time', args, { cwd, stdio: 'ignore' }), 'close');
    const seconds = (performance.now() - startedAt) / 1000;
    if (code !== 0 && workload.name !== 'dirty')
      throw new Error(`${tool.name} exited with ${code} on ${workload.name}`);
    const [user, system, peakKib] = readFileSync(join(cwd, 'time'), 'utf8').trim().split(/\s+/).slice(-3).map(Number);
    sink.kill();
    const counted = (await lines.next()).value;
    const report = isOurs ? JSON.parse(readFileSync(join(cwd, 'out/report.json'), 'utf8')) : undefined;
    return {
      seconds,
      cpuSeconds: user + system,
      peakMib: peakKib / 1024,
      counts: counted && JSON.parse(counted),
      report,
    };
  } finally {
    sink.kill();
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
