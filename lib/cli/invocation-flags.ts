import type { Command } from 'commander';
import { type Invocation, WRITE_ACTIONS } from '../config/dialects/invocation.ts';
import { REPEATED_HOURS } from '../config/model.ts';
import { parser } from './flags.ts';
import { inMeantOrder } from './path-order.ts';

export interface InvocationFlags extends Omit<Invocation, 'paths' | 'expireSeconds'> {
  readonly expire?: number;
}

const ACTION_NAMES = Object.keys(WRITE_ACTIONS);
const writeAction = parser(
  (text) => ACTION_NAMES.find((name) => name === text.toUpperCase()),
  `Give one of ${ACTION_NAMES.join(', ')}.`,
);
const life = parser((text) => (/^(-1|\d+)$/.test(text) ? Number(text) : undefined), 'Give seconds, 0 or -1.');
const repeatedHour = parser((text) => REPEATED_HOURS.find((each) => each === text), 'Give earlier or later.');

/** The flags that say what asloader's config, or a file that maps itself, does not. */
export function addInvocationFlags(command: Command): Command {
  return command
    .optionsGroup("With no config, or with asloader's:")
    .option('-n, --space <name>', "the graph space to load, in place of the config's")
    .option('--write-action <action>', `${ACTION_NAMES.join(', ')}; UPDATE creates or merges`, writeAction)
    .option('-e, --expire <seconds>', "how long rows live, through TTL: -1 for ever, 0 for the schema's time", life)
    .option('--time-zone <zone>', 'the zone of times that have no offset')
    .option('--repeated-hour <which>', 'earlier or later, for a time that the clocks showed twice', repeatedHour)
    .option('--hash-ids', 'replace each key with its 64-bit hash')
    .option('--keep-key <property>', "keep each vertex's key, or Gremlin edge's ~id, in this property")
    .option('--prefix-ids', "put asloader's set and a colon before each key");
}

export function invocationOf(paths: readonly string[], flags: InvocationFlags): Invocation {
  const { space, writeAction, expire, timeZone, repeatedHour, prefixIds, hashIds, keepKey } = flags;
  const rest = { space, writeAction, expireSeconds: expire, timeZone, repeatedHour, prefixIds, hashIds, keepKey };
  return { paths: inMeantOrder(paths), ...rest };
}
