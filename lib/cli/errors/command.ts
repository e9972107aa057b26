import { type Command, Option } from 'commander';
import { count } from '../flag-types.ts';
import { jobCommand } from '../jobs/commands.ts';
import type { PlaceFlags } from '../jobs/place.ts';

const ERROR_TYPES = ['duplicate-vertex-ids', 'bad-edges', 'bad-entry'] as const;
export type ErrorType = (typeof ERROR_TYPES)[number];

export interface ErrorsFlags extends PlaceFlags {
  readonly type?: ErrorType;
  readonly json?: boolean;
  readonly limit: number;
  readonly download?: string;
}

export function addErrorsCommand(program: Command): void {
  jobCommand(program, 'errors', "show a job's errors: their counts, reasons and likely causes, or one list in full")
    .addOption(new Option('--type <type>', 'list the errors of one type').choices(ERROR_TYPES))
    .option('--json', 'print JSON, in which a list is always complete')
    .addOption(
      new Option('--limit <n>', 'the most lines of a table, or sorts of fault')
        .argParser(count)
        .default(50)
        .conflicts('json'),
    )
    .addOption(
      new Option('--download <dir>', 'copy the fail data to this folder, each file in one piece').conflicts([
        'type',
        'json',
        'limit',
      ]),
    )
    .action(async (job: string | undefined, flags: ErrorsFlags) => (await import('./errors.ts')).errors(job, flags));
}
