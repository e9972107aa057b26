import type { Command } from 'commander';
import type { InitFlags } from './init.ts';
import { addInvocationFlags } from './invocation-flags.ts';

export function addInitCommand(program: Command): void {
  const command = program
    .command('init')
    .description("print another loader's config as a graphdrop config")
    .argument('[paths...]', "the data files and folders of asloader's config")
    .requiredOption('--from <file>', 'a config of nebula-importer (v1, v2 or v4) or of asloader');
  addInvocationFlags(command).action(async (paths: string[], flags: InitFlags) =>
    (await import('./init.ts')).init(paths, flags),
  );
}
