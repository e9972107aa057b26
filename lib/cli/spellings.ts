import { ConfigError } from '../base/errors.ts';

/** The one-dash words of Go's flags and of asloader's. They work, but no help shows them. */
export const SPELLINGS: ReadonlyMap<string, string> = new Map([
  ['-config', '--config'],
  ['-version', '--version'],
  ['-port', '--port'],
  ['-callback', '--callback'],
  ['-wa', '--write-action'],
  ['-ec', '--abort-error-count'],
  ['-tz', '--time-zone'],
]);

/** Flags that only asloader's users need, and its one-letter names for flags of graphdrop's own. */
export const ASLOADER_FLAGS: ReadonlySet<string> = new Set(['--abort-error-count', '--prefix-ids', '-n', '-e', '-T']);

/** A one-dash word would be read as a run of letters. */
export function respellFlags(argv: readonly string[]): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  // Help ends with exit code 0, which a script that named a host would take for a load.
  const afterHelp = argv.slice(0, end).find((word, at) => argv[at - 1] === '-h' && !word.startsWith('-'));
  if (afterHelp !== undefined)
    throw new ConfigError(['-h is help, and takes no value; to name a host, write --address HOST:PORT']);
  return argv.map((word, at) => (at < end ? word.replace(/^[^=]+/, (flag) => SPELLINGS.get(flag) ?? flag) : word));
}
