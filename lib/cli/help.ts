import { type Command, Help, type Option } from 'commander';
import { ASLOADER_FLAGS } from './spellings.ts';

/** What most runs need. `--help-all` shows the rest. */
const EVERYDAY = new Set([
  '--config',
  '--space',
  '--address',
  '--user',
  '--create-schema',
  '--add-properties',
  '--dry-run',
  '--max-errors',
  '--repair',
  '--out',
  '--json',
  '--verbose',
  '--help',
  '--help-all',
]);

/** The flag as help shows it, with no letter of asloader's. */
export function termOf({ flags, short }: Option): string {
  return short !== undefined && ASLOADER_FLAGS.has(short) ? flags.slice(short.length + 2) : flags;
}

export function isAsloaders({ long = '' }: Option): boolean {
  return ASLOADER_FLAGS.has(long);
}

/** Keeps the help of `run`, which has some forty flags, to one screen. */
export function shortenHelp(run: Command): void {
  let showsAll = false;
  run
    .optionsGroup('Options:')
    .option('--help-all', 'show every flag')
    .on('option:help-all', () => {
      showsAll = true;
      run.help();
    })
    .configureHelp({
      optionTerm: termOf,
      visibleOptions: (command) =>
        new Help()
          .visibleOptions(command)
          .filter((option) => (showsAll ? !isAsloaders(option) : EVERYDAY.has(option.long ?? ''))),
      groupItems: (all, visible, groupOf) =>
        new Help().groupItems(all, visible, (item) => (showsAll ? groupOf(item) : 'Options:')),
    })
    .addHelpText(
      'after',
      '\nExamples:\n  graphdrop run data/ --space shop --create-schema\n  graphdrop run --config import.yaml --dry-run',
    );
}
