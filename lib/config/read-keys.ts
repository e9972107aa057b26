import { z } from 'zod';
import { quote } from '../base/quote.ts';
import type { Diagnostics } from './diagnostics.ts';
import type { Written, WrittenEntry, WrittenMap, WrittenScalar } from './document.ts';
import { type Environment, expand } from './environment.ts';
import { bare, type KeyEntry, keyTraits, listKeys } from './key-types.ts';
import { judgeUnknownKey } from './unknown-keys.ts';

interface KeyReader {
  readonly env: Environment;
  readonly diagnostics: Diagnostics;
  readonly everyKey: readonly KeyEntry[];
}

interface Place {
  /** How messages name the key. */
  readonly name: string;
  readonly line: number;
  readonly isSecret: boolean;
}

/**
 * Reads a document by a definition, which gives each scalar its type. A refused value is reported and stood in for,
 * so the result always has the definition's shape and later checks can add their mistakes to the same list.
 */
export function readKeys<T extends z.ZodObject>(
  definition: T,
  document: Written,
  env: Environment,
  diagnostics: Diagnostics,
): z.output<T> {
  const reading = { env, diagnostics, everyKey: listKeys(definition) };
  return readKey(definition, document, { name: 'the config', line: 1, isSecret: false }, reading) as z.output<T>;
}

/** A block is of no use without the key that it needs, so that is the one to describe. */
function adviceToAdd(schema: z.ZodType): string {
  const keys: [string, z.ZodType][] = schema instanceof z.ZodObject ? Object.entries(schema.shape) : [];
  const [name, needed = schema] = keys.find(([, key]) => bare(key) === key) ?? [];
  return `add it${name ? `, with ${name} under it` : ''}. ${needed.description ?? ''}`;
}

function readKey(schema: z.ZodType, node: Written | undefined, place: Place, reading: KeyReader): unknown {
  const type = bare(schema);
  if (node && type instanceof z.ZodCustom) return readValue(type, node, place, reading);
  if (node && !isUnset(node, schema)) return readValue(type, node, place, reading) ?? standIn(schema, place, reading);
  if (node && type instanceof z.ZodArray) return [];
  if (type === schema)
    reading.diagnostics.mistake(place.line, `${place.name} is missing; ${adviceToAdd(schema)}`.trim());
  else if (
    node?.kind === 'scalar' &&
    node.text === '' &&
    keyTraits.get(schema)?.own &&
    !(type instanceof z.ZodObject)
  ) {
    reading.diagnostics.mistake(place.line, `${place.name} has no value; give it one, or remove the key`);
  }
  return standIn(schema, place, reading);
}

/** `null` and `~` are text where a key takes text, so that `nullValue: NULL` means what it says. */
function isUnset(node: Written, schema: z.ZodType): boolean {
  if (node.kind !== 'scalar') return false;
  if (node.isJsonNull) return true;
  const type = bare(schema);
  if (node.text === '') return !node.quoted || type instanceof z.ZodEnum;
  const isNull = !node.quoted && /^(~|null|Null|NULL)$/.test(node.text);
  return isNull && (!(type instanceof z.ZodString) || schema.safeParse(null).success);
}

/** The key's default or, if it is required, an empty value. */
function standIn(schema: z.ZodType, place: Place, reading: KeyReader): unknown {
  const type = bare(schema);
  if (schema instanceof z.ZodOptional) return undefined;
  if (type instanceof z.ZodArray) return [];
  if (!(type instanceof z.ZodObject)) return type === schema ? '' : schema.parse(undefined);
  const keys = Object.entries<z.ZodType>(type.shape).map(([key, child]) => [key, standIn(child, place, reading)]);
  const block = Object.fromEntries(keys);
  reading.diagnostics.place(block, place.line);
  return block;
}

/** Undefined if the value is refused. */
function readValue(type: z.ZodType, node: Written, place: Place, reading: KeyReader): unknown {
  if (type instanceof z.ZodUnknown) return true;
  if (type instanceof z.ZodCustom)
    return { line: place.line, value: node, writtenAs: place.name } satisfies WrittenEntry;
  if (type instanceof z.ZodUnion) return readAlternative(type.options as z.ZodType[], node, place, reading);
  if (type instanceof z.ZodObject) {
    if (node.kind === 'map') return readBlock(type, node, place, reading);
    return refuse(place, `a block of keys, such as "${Object.keys(type.shape)[0]}: ..."`, reading);
  }
  if (type instanceof z.ZodRecord) {
    if (node.kind !== 'map') return refuse(place, 'a block of names, each with its value', reading);
    const entries = [...node.entries].map(([name, { line, value }]) => [
      name,
      readValue(type.valueType as z.ZodType, value, { ...place, name, line }, reading),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  if (type instanceof z.ZodArray) {
    if (node.kind !== 'list') return refuse(place, 'a list; start each item with "- "', reading);
    const itemPlace = { ...place, name: `an item of ${place.name}` };
    return node.items
      .map((item) => readValue(type.element as z.ZodType, item, { ...itemPlace, line: item.line }, reading))
      .filter((item) => item !== undefined);
  }
  if (node.kind === 'scalar') return readScalar(type, node, place, reading);
  return refuse(place, 'one value; if it holds ": " or starts with a bracket, put it in quotes', reading);
}

/** How the item is written chooses: `0` is a number, `"0"` is text, and keys are a block. */
function readAlternative(options: readonly z.ZodType[], node: Written, place: Place, reading: KeyReader): unknown {
  const takesColumns = options.some((option) => option instanceof z.ZodNumber);
  const isNumber = takesColumns && node.kind === 'scalar' && !node.quoted && /^[+-]?(\d+|0x[\da-f]+)$/i.test(node.text);
  if (isNumber && !/^(0|[1-9]\d{0,5})$/.test(node.text)) {
    return refuse(place, 'a column counted from 0, or text in quotes', reading);
  }
  if (takesColumns && node.kind === 'scalar' && (node.isJsonNull || (!node.quoted && node.text === '')))
    return refuse(place, 'a column or a text', reading);
  const wanted = node.kind === 'map' ? z.ZodObject : isNumber ? z.ZodNumber : z.ZodString;
  return readValue(options.find((option) => option instanceof wanted) ?? options[0], node, place, reading);
}

function readBlock(type: z.ZodObject, node: WrittenMap, place: Place, reading: KeyReader): object {
  const block: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries<z.ZodType>(type.shape)) {
    const entry = node.entries.get(name);
    const isSecret = place.isSecret || keyTraits.get(schema)?.secret === true;
    const own = { name: entry?.writtenAs ?? name, line: entry?.line ?? place.line, isSecret };
    block[name] = readKey(schema, entry?.value, own, reading);
  }
  for (const [key, { line, value }] of node.entries) {
    if (Object.hasOwn(type.shape, key)) continue;
    // `{password:x}` and `{password: x,y}` turn a password into a key.
    if (value.kind === 'scalar' && value.text === '' && (place.isSecret || key.includes(':'))) {
      reading.diagnostics.mistake(
        line,
        'a key here is unknown; put a space after each ":", and quote a value with a comma',
      );
      continue;
    }
    const { isMistake, message } = judgeUnknownKey(key, type, reading.everyKey);
    if (isMistake) reading.diagnostics.mistake(line, message);
    else reading.diagnostics.warn(line, message);
  }
  reading.diagnostics.place(block, place.line, new Map([...node.entries].map(([key, { line }]) => [key, line])));
  return block;
}

function readScalar(type: z.ZodType, node: WrittenScalar, place: Place, reading: KeyReader): unknown {
  const { text, mistakes } = expand(node.text, reading.env, place.isSecret);
  for (const mistake of mistakes) reading.diagnostics.mistake(place.line, `${place.name} ${mistake}`);
  if (mistakes.length > 0) return undefined;
  const result = type.safeParse(typed(type, text));
  if (result.success) return result.data;
  // Shown as written, as what the environment holds may be a secret.
  const found = place.isSecret ? '' : `, not ${quote(node.text)}`;
  return refuse(place, result.error.issues[0].message + found, reading);
}

function typed(type: z.ZodType, text: string): unknown {
  const word = text.trim().toLowerCase();
  if (type instanceof z.ZodNumber && /^[+-]?\d+(_\d+)*(\.\d+)?(e\d+)?$/.test(word))
    return Number(word.replaceAll('_', ''));
  if (type instanceof z.ZodBoolean && /^(true|yes|y|on)$/.test(word)) return true;
  if (type instanceof z.ZodBoolean && /^(false|no|n|off)$/.test(word)) return false;
  if (type instanceof z.ZodEnum) return type.options.find((option) => String(option).toLowerCase() === word) ?? text;
  return text;
}

function refuse(place: Place, expected: string, reading: KeyReader): undefined {
  reading.diagnostics.mistake(place.line, `${place.name} must be ${expected}`);
  return undefined;
}
