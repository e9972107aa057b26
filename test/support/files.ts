import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Command } from 'commander';
import { expect } from 'vitest';
import { addRunCommand } from '../../lib/cli/run-command.ts';
import { sortedGraph } from './graphs.ts';
import { scratchFolder } from './jobs.ts';

const filesFolder = fileURLToPath(new URL('../files', import.meta.url));

/** The folders of test/files with their case.json. Those with `init` need a config drafted first. */
export function everydayFiles() {
  return readdirSync(filesFolder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => everydayFile(name));
}

export function everydayFile(name) {
  const folder = join(filesFolder, name);
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const schema = existsSync(join(folder, 'schema.ngql')) ? read('schema.ngql') : '';
  return { name, folder, schema, ...JSON.parse(read('case.json')) };
}

export function copyOf({ folder }) {
  const copy = scratchFolder();
  cpSync(folder, copy, { recursive: true });
  return copy;
}

/** Gives `use` the paths and flags that `graphdrop run` would have if it were typed in `folder`. */
export function withCommandLine(folder, args, use) {
  const program = new Command().exitOverride();
  addRunCommand(program);
  const [run] = program.commands;
  run.action(() => undefined).parse(args, { from: 'user' });
  const earlier = process.cwd();
  process.chdir(folder);
  try {
    return use(run.args, run.opts());
  } finally {
    process.chdir(earlier);
  }
}

function expectRefusal({ refused }, { code, printed, before, after }) {
  expect([1, 2], printed).toContain(code);
  expect(after).toEqual(before);
  for (const word of refused) expect(printed.toLowerCase()).toContain(word.toLowerCase());
}

function expectLoad({ vertices, edges, rejected, says = [] }, run, space) {
  expect(run.code, run.printed).toBe(rejected.length > 0 ? 3 : 0);
  const graph = run.after[space];
  expect(graph, `the space ${space}`).toBeDefined();
  expect(sortedGraph(graph)).toEqual(sortedGraph({ vertices: vertices ?? graph.vertices, edges }));
  const places = (rows) => rows.map(({ file, line }) => `${file}:${line}`).sort();
  expect(places(run.rejected)).toEqual(places(rejected));
  const reasons = run.rejected.map(({ reason }) => reason).join('\n');
  for (const word of says) expect(reasons).toContain(word);
}

/** `run` has the exit `code`, what was `printed`, the `rejected` rows, and the sandbox's dumps `before` and `after`. */
export function expectRightOutcome({ name, right, space }, run) {
  const misses = [];
  for (const outcome of right) {
    try {
      return (outcome.refused ? expectRefusal : expectLoad)(outcome, run, space);
    } catch (miss) {
      misses.push(miss);
    }
  }
  throw misses.length === 1 ? misses[0] : new AggregateError(misses, `${name} meets none of its right outcomes`);
}
