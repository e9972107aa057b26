import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const GRAPHDROP = fileURLToPath(new URL('../dist/cli/graphdrop.js', import.meta.url));

export interface Cost {
  readonly code: number;
  readonly seconds: number;
  readonly cpuSeconds: number;
  readonly peakMib: number;
}

export interface Sink {
  readonly address: string;
  /** Gives the line that it prints on exit, if any. */
  stop(): Promise<string | undefined>;
}

/** One whole process, by GNU time. */
export async function timed(command: readonly string[], cwd: string): Promise<Cost> {
  const startedAt = performance.now();
  const child = spawn('/usr/bin/time', ['-f', '%U %S %M', '-o', 'time', ...command], { cwd, stdio: 'ignore' });
  const [code] = await once(child, 'close');
  const seconds = (performance.now() - startedAt) / 1000;
  const [user, system, peakKib] = readFileSync(join(cwd, 'time'), 'utf8').trim().split(/\s+/).slice(-3).map(Number);
  return { code, seconds, cpuSeconds: user + system, peakMib: peakKib / 1024 };
}

/** A sandbox in a process of its own. */
export async function startSink(schemaFile: string, flags: readonly string[]): Promise<Sink> {
  const args = [GRAPHDROP, 'sandbox', '--port', '0', '--init', schemaFile, ...flags];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    address: (await lines.next()).value.replace('listening on ', ''),
    async stop() {
      child.kill();
      return (await lines.next()).value;
    },
  };
}
