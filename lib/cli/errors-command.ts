import type { Command } from 'commander';

export function addErrorsCommand(_program: Command): void {}
