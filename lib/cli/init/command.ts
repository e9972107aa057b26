import type { Command } from 'commander';
import { addConnectionFlags } from '../flags.ts';
import { addInvocationFlags } from '../invocation-flags.ts';
import type { InitFlags } from './init.ts';

export function addInitCommand(program: Command): void {
  const command = addConnectionFlags(program.command('init'))
    .description("print a config for some files, for a live space (--space), for both, or from another loader's")
    .argument('[paths...]', 'data files and folders, or the URL of a database')
    .option('--encoding <name>', 'the encoding of the files that are not UTF-8, such as windows-1252')
    .option('--from <file>', 'a config of nebula-importer (v1, v2 or v4) or of asloader, to translate');
  addInvocationFlags(command).action(async (paths: string[], flags: InitFlags) =>
    (await import('./init.ts')).init(paths, flags),
  );
}
