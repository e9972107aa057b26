/** The one-dash words of Go's flags and of asloader's, which would be read as runs of letters. */
const SPELLINGS = new Map([
  ['-config', '--config'],
  ['-version', '--version'],
  ['-port', '--port'],
  ['-callback', '--callback'],
  ['-wa', '--write-action'],
  ['-ec', '--abort-error-count'],
  ['-tz', '--time-zone'],
]);

export function respellFlags(argv: readonly string[]): string[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length;
  return argv.map((word, at) => (at < end ? word.replace(/^[^=]+/, (flag) => SPELLINGS.get(flag) ?? flag) : word));
}
