import { basename } from 'node:path';
import { printConfig } from '../config/dialects/print.ts';
import { translateConfig } from '../config/load.ts';
import { printable } from '../config/printable.ts';
import { type InvocationFlags, invocationOf } from './invocation-flags.ts';

export interface InitFlags extends InvocationFlags {
  readonly from: string;
}

export function init(paths: readonly string[], flags: InitFlags): void {
  const { document, warnings } = translateConfig(flags.from, process.env, invocationOf(paths, flags));
  for (const warning of warnings) console.error(`warning: ${printable(warning)}`);
  const comment = `Translated from ${printable(basename(flags.from))}. Save it in the same folder, where its paths start.`;
  process.stdout.write(printConfig(document, [comment]));
}
