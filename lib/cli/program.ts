import { Command } from 'commander';
import packageJson from '../../package.json' with { type: 'json' };
import { addDoctorCommand } from './doctor/command.ts';
import { addErrorsCommand } from './errors/command.ts';
import { addExportCommand } from './export-command.ts';
import { shortenHelp } from './help.ts';
import { addInitCommand } from './init/command.ts';
import { addJobCommands } from './jobs/commands.ts';
import { addQueryCommand } from './query.ts';
import { addRunCommand } from './run-command.ts';
import { addSandboxCommand } from './sandbox.ts';

/** Every command with its flags. Their code is loaded only when one runs. */
export function newProgram(): Command {
  const program = new Command('graphdrop')
    .description('Load files and tables into NebulaGraph, and account for every row.')
    .version(packageJson.version)
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  program.commandsGroup('Load:');
  addInitCommand(program);
  addRunCommand(program);
  shortenHelp(program.commands[program.commands.length - 1]);
  addErrorsCommand(program);
  program.commandsGroup('Look at a graph:');
  addDoctorCommand(program);
  addQueryCommand(program);
  addExportCommand(program);
  addSandboxCommand(program);
  program.commandsGroup('Manage jobs, here or on AWS:');
  addJobCommands(program);
  return program.helpCommand(false);
}
