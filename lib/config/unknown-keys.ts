import { z } from 'zod';
import { quote } from '../base/quote.ts';
import { clientKeys } from './blocks/client.ts';
import { edgeKeys, tagKeys } from './blocks/mapping-keys.ts';
import { type KeyEntry, keyTraits, listKeys } from './key-types.ts';

export interface UnknownKey {
  /** Else a warning, as nebula-importer ignores unknown keys and real configs have some. */
  readonly isMistake: boolean;
  readonly message: string;
}

/** What other tools call our keys. */
const SYNONYMS: Readonly<Record<string, RegExp>> = {
  address: /^(hosts?|hostname|port|servers?|url|endpoints?)$/,
  password: /^(pass|passwd|pwd)$/,
  spaceName: /^space$/,
  delimiter: /^(sep|separator|delim)$/,
  withHeader: /^(has)?headers?$/,
  mode: /^(action|op|operation)$/,
  filter: /^(where|when|if|condition)$/,
  props: /^(properties|fields)$/,
  index: /^(idx|col|pos|position)$/,
  defaultValue: /^default$/,
};
/** Ignoring any of these would send the password in clear. */
const ASKS_FOR_TLS = /tls|ssl|secur|encrypt|cert|^ca(path|file)?$/;
/** By custom, such a key only holds YAML anchors. */
const EXTENSION = /^x-/;
const TO_OWN_DIALECT = "take it out, print this config in graphdrop's keys with graphdrop init --from, and";

const OWN_DIALECT_KEYS = [clientKeys, tagKeys, edgeKeys].flatMap((block) => listKeys(block));

/** Judges a key that `block` does not define. `everyKey` is the whole definition, for keys at the wrong level. */
export function judgeUnknownKey(key: string, block: z.ZodObject, everyKey: readonly KeyEntry[]): UnknownKey {
  const siblings = Object.entries<z.ZodType>(block.shape).map(([name, schema]) => ({ name, schema, parents: [] }));
  const meant = EXTENSION.test(key) ? undefined : keyMeant(key, siblings, everyKey);
  const elsewhere =
    meant || isStrict(block) || EXTENSION.test(key) ? undefined : adviceFromOwnDialect(key, block, everyKey);
  if (elsewhere) return { isMistake: true, message: `unknown key ${quote(key)}; ${elsewhere}` };
  const isMistake = isStrict(block) || meant !== undefined;
  const suggestion = meant ?? nearest(key, siblings, Math.min(4, Math.ceil(key.length / 2)));
  const opening = `unknown key ${quote(key)}${isMistake ? '' : ' is ignored'}`;
  if (!suggestion)
    return { isMistake, message: `${opening}; the keys here are ${Object.keys(block.shape).join(', ')}` };
  if (suggestion.name in block.shape) return { isMistake, message: `${opening}; did you mean "${suggestion.name}"?` };
  const homes = everyKey
    .filter(({ name }) => name === suggestion.name)
    .map(({ parents }) => (parents.length > 0 ? `under ${parents.at(-1)}` : 'at the top level'));
  return { isMistake, message: `${opening}; "${suggestion.name}" belongs ${[...new Set(homes)].join(' or ')}` };
}

/** The known key that this one is a slip for: misspelt, misplaced, lengthened, or under another tool's name. */
function keyMeant(key: string, siblings: readonly KeyEntry[], everyKey: readonly KeyEntry[]): KeyEntry | undefined {
  const slip = key.length < 7 ? 1 : key.length < 16 ? 2 : 3;
  const written = folded(key);
  const isSynonym = ({ name }: KeyEntry): boolean => SYNONYMS[name]?.test(written) === true;
  const isLengthened = ({ name }: KeyEntry): boolean =>
    written.startsWith(name.length > 3 ? name.toLowerCase() : `${name}.`);
  return (
    nearest(key, siblings, slip) ??
    siblings.find(isSynonym) ??
    nearest(key, everyKey, 0) ??
    nearest(key, everyKey.filter(isOwn), key.length < 4 ? 0 : slip) ??
    siblings.find(isLengthened)
  );
}

function adviceFromOwnDialect(key: string, block: z.ZodObject, everyKey: readonly KeyEntry[]): string | undefined {
  if (ASKS_FOR_TLS.test(folded(key))) {
    if ('ssl' in block.shape && 'path' in block.shape) return 'for TLS, write ssl: { enable: true } in its place';
    const advice = 'write ssl: { enable: true } under client';
    return `for TLS, ${everyKey.some(({ name }) => name === 'client') ? advice : `${TO_OWN_DIALECT} ${advice}`}`;
  }
  return nearest(key, OWN_DIALECT_KEYS, 0) && `this kind of config lacks it, so ${TO_OWN_DIALECT} add it there`;
}

function folded(key: string): string {
  return key.toLowerCase().replace(/[-_ ]/g, '');
}

function isStrict(block: z.ZodObject): boolean {
  return block.def.catchall instanceof z.ZodNever;
}

function isOwn({ schema }: KeyEntry): boolean {
  return keyTraits.get(schema)?.own === true;
}

function nearest(key: string, candidates: readonly KeyEntry[], within: number): KeyEntry | undefined {
  const written = folded(key);
  let best: KeyEntry | undefined;
  let least = within + 1;
  for (const candidate of candidates) {
    const name = folded(candidate.name);
    if (Math.abs(name.length - written.length) >= least) continue;
    const distance = editDistance(written, name);
    if (distance < least) [best, least] = [candidate, distance];
  }
  return best;
}

/** Two swapped letters count as one edit. */
function editDistance(a: string, b: string): number {
  const rows = [Array.from({ length: b.length + 1 }, (_, j) => j)];
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) {
        row[j] = Math.min(row[j], rows[i - 2][j - 2] + 1);
      }
    }
    rows.push(row);
  }
  return rows[a.length][b.length];
}
