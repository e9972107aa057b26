import { type Command, InvalidArgumentError } from 'commander';

export interface ParameterFlags {
  readonly parameter?: Readonly<Record<string, string>>;
  readonly from?: string;
  readonly to?: string;
  readonly reload?: boolean;
}

function parameter(text: string, earlier: ParameterFlags['parameter']): Record<string, string> {
  const [, name, value] = /^(\w+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Give NAME=VALUE.');
  return { ...earlier, [name]: value };
}

export function addParameterFlags(command: Command): Command {
  return command
    .option('-p, --parameter <name=value>', 'overrides a parameter or a macro; may be repeated', parameter)
    .option('--from <time>', "the start of the window to load, in place of the import's, such as 2024-03-01")
    .option('--to <time>', 'its end, which is left out')
    .option('--reload', 'load again what a roll, a swap or a Kafka source has loaded');
}

export function parametersOf({ parameter, from, to, reload }: ParameterFlags): Record<string, string> {
  return { ...parameter, ...(from && { from }), ...(to && { to }), ...(reload && { reload: 'true' }) };
}
