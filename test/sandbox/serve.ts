import { Command } from 'commander';
import { addSandboxCommand } from '../../lib/cli/sandbox.ts';

// The command alone, as a process that a test can signal.
const program = new Command();
addSandboxCommand(program);
await program.parseAsync();
