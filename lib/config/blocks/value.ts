import { z } from 'zod';
import type { Findings } from '../findings.ts';
import { flag, name, oneOf, own, parsed, wholeNumber } from '../key-types.ts';
import { type Column, ITEM_TYPES, type Part, type Transform, VARIABLES } from '../model.ts';

export const position = wholeNumber(0, 999_999);

export const columnKeys = {
  index: position.optional().describe('The column, counted from 0.'),
  column: own(name.optional().describe('The column, by its name in the header.')),
};

const prefix = z.string().min(1, 'some text');

const transform = z.union([
  oneOf(['hex', 'json', 'geojson', 'lonLat']),
  z.strictObject({
    removePrefix: own(prefix.optional().describe('Strips this text where the value starts with it.')),
    addPrefix: own(prefix.optional().describe('Puts this text before the value.')),
    list: own(
      z
        .strictObject({
          separator: own(prefix.default(';').describe('What separates the items. A backslash escapes it.')),
          of: own(oneOf(ITEM_TYPES).default('string').describe("The items' type.")),
          unique: own(flag.default(false).describe('Drops repeated items.')),
        })
        .optional()
        .describe('Splits the value, checks each item, and gives a JSON array.'),
    ),
  }),
]);

export const transformKey = own(z.array(transform).default([]).describe('Steps that the value takes, in order.'));

export const templateKey = own(
  parsed(parseTemplate, `text with {column}, {0} or one of ${VARIABLES.map((each) => `{@${each}}`).join(', ')} in it`)
    .optional()
    .describe('Text with cells in it, such as {country}-{code}. {{ and }} are braces.'),
);

export function parseTemplate(template: string): Part[] | undefined {
  const parts: Part[] = [];
  for (const [token, inside] of template.matchAll(/(?:\{\{|\}\}|[^{}])+|\{([^{}]+)\}|./gs)) {
    const variable = VARIABLES.find((each) => inside === `@${each}`);
    if (token === '{' || token === '}' || (inside?.startsWith('@') && !variable)) return undefined;
    if (variable) parts.push({ variable });
    else if (inside === undefined) parts.push({ text: token.replace(/([{}])\1/g, '$1') });
    else parts.push({ column: /^\d{1,6}$/.test(inside) ? Number(inside) : inside });
  }
  return parts.length > 0 ? parts : undefined;
}

export function toTransforms(items: z.output<typeof transformKey>, findings: Findings): Transform[] {
  return items.flatMap((item): Transform[] => {
    if (typeof item === 'string') return [{ name: item }];
    const { removePrefix, addPrefix, list } = item;
    const steps: Transform[] = [];
    if (removePrefix) steps.push({ name: 'removePrefix', prefix: removePrefix });
    if (addPrefix) steps.push({ name: 'addPrefix', prefix: addPrefix });
    if (list) steps.push({ name: 'list', ...list });
    if (steps.length > 1)
      findings.mistake(findings.lineOf(item), 'an item of transform is one step; give each its own');
    return steps;
  });
}

export function toColumn(keys: { index?: number; column?: string }, findings: Findings): Column | undefined {
  if (keys.index !== undefined && keys.column !== undefined) {
    findings.mistake(findings.lineOf(keys, 'column'), 'index and column both choose the column; keep one');
  }
  return keys.column ?? keys.index;
}

/** Refuses a block that has more than one of the keys that each give its value. */
export function refuseRivals(keys: object, rivals: readonly string[], what: string, findings: Findings): void {
  const [first, second] = rivals.filter((key) => findings.isWritten(keys, key));
  if (second) findings.mistake(findings.lineOf(keys, first), `${first} and ${second} both give ${what}; keep one`);
}

export function namesColumn(parts: readonly Part[] = []): boolean {
  return parts.some((part) => 'column' in part && typeof part.column === 'string');
}
