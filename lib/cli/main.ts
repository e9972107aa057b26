import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import { CommanderError } from 'commander';
import { ConfigError } from '../base/errors.ts';
import { EXIT } from './exit.ts';
import { newProgram } from './program.ts';
import { respellFlags } from './spellings.ts';
import { printableLines } from './summary.ts';

/** A reader such as `head` may close its pipe, or a terminal may close, while there is more to print. */
function outliveReaders(): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE' && error.code !== 'EIO') throw error;
  });
  // Progress and warnings that nobody can read are no reason to stop a job.
  process.stderr.on('error', () => undefined);

  // Node aborts as it exits if it cannot restore a terminal's modes, unless that descriptor is closed.
  const terminals = [0, 1, 2].filter((descriptor) => isatty(descriptor));
  process.on('exit', () => {
    for (const descriptor of terminals) if (!isatty(descriptor)) closeSync(descriptor);
  });
}

outliveReaders();

try {
  await newProgram().parseAsync(respellFlags(process.argv));
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.clean : EXIT.usage;
  else {
    console.error(`error: ${printableLines((error as Error).message).join('\n       ')}`);
    process.exitCode = error instanceof ConfigError ? EXIT.usage : EXIT.failed;
  }
}
