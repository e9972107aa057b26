import { type Command, Help, type Option } from 'commander';
import { isAsloaders, termOf } from '../lib/cli/help.ts';
import { newProgram } from '../lib/cli/program.ts';
import { ASLOADER_FLAGS, SPELLINGS } from '../lib/cli/spellings.ts';

const OPENING = `# Command reference

This page lists every command and flag. \`npm run generate\` makes it from the commands themselves. With no command, \`run\` is meant. [Errors](errors.md) explains the exit codes.
`;

const escaped = (text: string): string => text.replace(/[<|*\\]/g, '\\$&');
const sentence = (text: string): string => `${text[0].toUpperCase()}${escaped(text.slice(1))}.`;
const code = (text: string): string => `\`${text.replaceAll('|', '\\|')}\``;

function table(header: string, rows: readonly (readonly string[])[]): string {
  return rows.length === 0
    ? ''
    : `\n${header}\n| --- | --- |\n${rows.map((row) => `| ${row.join(' | ')} |\n`).join('')}`;
}

function flagRow(option: Option): string[] {
  return [code(termOf(option)), escaped(new Help().optionDescription(option))];
}

function section(command: Command): string {
  const usage = `graphdrop ${command.name()} ${command.usage()}`;
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [code(argument.name()), escaped(argument.description)]),
    ...command.options.filter((option) => !option.hidden && !isAsloaders(option)).map(flagRow),
  ];
  return `## ${command.name()}\n\n${code(usage)}\n\n${sentence(command.description())}\n${table('| argument or flag | meaning |', rows)}`;
}

function spellings({ options }: Command): string {
  const isListed = (long: string): boolean => !options.find((option) => option.long === long)?.hidden;
  const rows = [
    ...options.filter(isAsloaders).map(flagRow),
    ...options
      .filter(({ short = '' }) => ASLOADER_FLAGS.has(short))
      .map(({ short = '', long = '' }) => [code(short), code(long)]),
    ...[...SPELLINGS].filter(([, long]) => isListed(long)).map((pair) => pair.map(code)),
  ];
  const opening =
    '`run` also takes these flags of nebula-importer and asloader. [Migrating](migrating.md) says what to write for their others.';
  return `## Other loaders' spellings\n\n${opening}\n${table('| flag | meaning |', rows)}`;
}

export function commandReference(): string {
  const { commands } = newProgram();
  const run = commands.find((command) => command.name() === 'run') as Command;
  return [OPENING, ...commands.map(section), spellings(run)].join('\n');
}
