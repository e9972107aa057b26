import { type Command, Option } from 'commander';
import { startThreadEarly } from '../hosts/local/threads.ts';
import { addConnectionFlags, addParameterFlags, count, duration } from './flags.ts';
import { addInvocationFlags } from './invocation-flags.ts';
import type { RunFlags } from './run.ts';
import { addSettingFlags } from './setting-flags.ts';

export function addRunCommand(program: Command): void {
  const command = addConnectionFlags(program.command('run', { isDefault: true }))
    .description('load files, or the sources of a config, from this machine')
    .argument('[paths...]', 'files and folders whose headers say what they hold; - is standard input')
    .option('-c, --config <file>', "a config of graphdrop's, of nebula-importer's or of asloader's")
    .addOption(new Option('--port <n>').hideHelp())
    .addOption(new Option('--callback <url>').hideHelp())
    .option('--out <dir>', 'where the report and the fail data go (default: a new folder under graphdrop-out/)')
    .option('--state <dir>', 'what outlives a job, such as the lock on each space', '.graphdrop')
    .option('--repair <dir>', "load an earlier job's fixed fail data, and nothing else")
    .option('--force', 'with --repair: load the rows even over newer values')
    .option('--json', "print each job's report as one line of JSON, in place of the summary")
    .option('--verbose', 'say when each phase starts, and how many rows took the fast path');
  addSettingFlags(command, 'general').optionsGroup('Budgets:');
  addSettingFlags(command, 'budgets')
    .option('--abort-error-count <n>', '--max-errors, where 0 is no limit', count)
    .optionsGroup('Guards and checks:');
  addSettingFlags(command, 'guards').optionsGroup('Pace:');
  addSettingFlags(command, 'pace').option(
    '-T, --timeout <ms>',
    "how long to wait for a statement's answer (default: 70000)",
    count,
  );
  addParameterFlags(command.optionsGroup('What to load:'))
    .option('--stdin-name <name>', 'a file name for the path -, which gives it a format and a tag (default: stdin)')
    .option('--follow [wait]', 'run job after job, and wait this long (5s) when there is nothing new', duration);
  addInvocationFlags(command).action(async (paths: string[], flags: RunFlags) => {
    startThreadEarly();
    await (await import('./run.ts')).run(paths, flags);
  });
}
