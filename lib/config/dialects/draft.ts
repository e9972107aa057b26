import { z } from 'zod';
import type { Written, WrittenEntry, WrittenMap } from '../document.ts';

/** A key that a dialect hands on as it is written, to be judged under graphdrop's name for it. */
export const carried = z.custom<WrittenEntry>().optional();

/** graphdrop's keys, as a translator drafts them. Undefined leaves a key out. */
export type Draft =
  undefined | string | number | boolean | WrittenEntry | Placed | readonly Draft[] | { readonly [key: string]: Draft };

/** A draft whose mistakes are reported at this line of the user's own file. */
export class Placed {
  readonly line: number;
  readonly draft: Draft;

  constructor(line: number, draft: Draft) {
    this.line = line;
    this.draft = draft;
  }
}

export function at(line: number, draft: Draft): Draft {
  return draft === undefined ? undefined : new Placed(line, draft);
}

export function toDocument(draft: Draft): WrittenMap {
  return entryOf(draft, 1).value as WrittenMap;
}

function entryOf(draft: Draft, line: number): WrittenEntry {
  if (draft instanceof Placed) return entryOf(draft.draft, draft.line);
  if (typeof draft !== 'object') {
    // The environment has been read once, and must not be again.
    const text = String(draft).replaceAll('${', () => '$${');
    return { line, value: { kind: 'scalar', line, text, quoted: typeof draft === 'string' } };
  }
  if (isCarried(draft)) return draft;
  if (Array.isArray(draft)) {
    const items = draft.filter((item) => item !== undefined).map((item) => entryOf(item, line).value);
    return { line, value: { kind: 'list', line, items } };
  }
  const given = Object.entries(draft).filter(([, value]) => value !== undefined);
  const entries = new Map(given.map(([key, value]) => [key, entryOf(value, line)]));
  return { line, value: { kind: 'map', line, entries } };
}

function isCarried(draft: object): draft is WrittenEntry {
  return 'writtenAs' in draft;
}

/** The text of a carried scalar, with its references to the environment unread. */
export function textOf(entry: WrittenEntry | undefined): string | undefined {
  const isSet = entry?.value.kind === 'scalar' && entry.value.text !== '' && !entry.value.isJsonNull;
  return isSet ? entry.value.text : undefined;
}

/** A carried key with another value. */
export function withValue(entry: WrittenEntry, value: Written | string): WrittenEntry {
  return {
    ...entry,
    value: typeof value === 'string' ? { kind: 'scalar', line: entry.line, text: value, quoted: true } : value,
  };
}

/** Every key of a definition, carried. */
export function carryAll(definition: z.ZodObject): Record<string, typeof carried> {
  return Object.fromEntries(Object.keys(definition.shape).map((key) => [key, carried]));
}
