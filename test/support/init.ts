import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { draftConfig } from '../../lib/cli/init/init.ts';
import { readable } from '../config/dialects/support.ts';
import { runJob } from './jobs.ts';

/** Saves as import.yaml what `graphdrop init` would print in `folder`, and gives that and its warnings. */
export async function draftIn(folder, paths, flags = {}) {
  const [earlier, print] = [process.cwd(), console.error];
  const warnings = [];
  process.chdir(folder);
  console.error = (text) => warnings.push(text);
  try {
    const draft = await draftConfig(paths, flags);
    writeFileSync(join(folder, 'import.yaml'), draft);
    return { draft, warnings };
  } finally {
    process.chdir(earlier);
    console.error = print;
  }
}

/** Runs the draft as it is. */
export async function initAndRun(sandbox, folder, paths, flags = {}) {
  const { draft, warnings } = await draftIn(folder, paths, { address: [sandbox.address], ...flags });
  const guesses = draft.split('\n').flatMap((line) => (line.includes('GUESS') ? line.trim() : []));
  return { draft, warnings, guesses, ...readable(await runJob(sandbox, { folder })) };
}
