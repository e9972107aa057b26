import { z } from 'zod';
import { flag, formatKeys, name, oneOf, own, parsed, text, wholeNumber } from '../key-types.ts';
import { ACTIONS, type Action } from '../model.ts';
import { readPropertyType } from '../property-type.ts';
import { PATTERN_MEANING, timePattern } from '../time-pattern.ts';
import { idKeys as id, rankKeys } from './id.ts';
import { exportTransformKey, transformKey } from './transform.ts';
import { columnKeys, position, templateKey } from './value.ts';

const omitEmpty = own(
  flag.optional().describe('An empty cell leaves the property out of the write. On for UPSERT and UPDATE_ONLY.'),
);

const nameFrom = z.strictObject({
  ...columnKeys,
  removePrefix: own(text.optional().describe('Strips this text where the cell starts with it.')),
});

const elementNameFrom = nameFrom.extend({
  separator: own(name.optional().describe('Splits the cell into several names.')),
  whenEmpty: own(name.optional().describe('What an empty cell names.')),
});

export const expireSeconds = own(
  wholeNumber(-1).optional().describe("How long a row lives, through TTL: -1 for ever, and 0 for the schema's time."),
);

const property = z.object({
  name: name.optional().describe("The property's name in the schema."),
  nameFrom: own(nameFrom.optional().describe('The column whose cell names the property, in place of name.')),
  type: parsed(
    readPropertyType,
    'bool, int, float, double, string, date, time, datetime, timestamp, duration or geography',
  )
    .optional()
    .describe("The property's type. The schema decides."),
  ...columnKeys,
  value: own(text.optional().describe('A constant, in place of a column.')),
  columns: own(z.array(name).default([]).describe('Several columns, whose filled cells make a JSON array.')),
  template: templateKey,
  generate: own(oneOf(['jobStart']).optional().describe('The time at which the job started, in place of a column.')),
  transform: transformKey,
  exportTransform: exportTransformKey,
  nullable: flag.optional().describe('Reads nullValue as NULL. On where that, an alternative or a default is set.'),
  nullValue: text.optional().describe("The cell text that means NULL. By default the source's, or an empty cell."),
  alternativeIndices: z.array(position).default([]).describe('Columns to try in order while the value is NULL.'),
  alternativeColumns: own(z.array(name).default([]).describe('The same by name, tried after alternativeIndices.')),
  defaultValue: text.nullable().optional().describe('Read in place of a cell that is still NULL.'),
  omitEmpty,
  ...formatKeys,
  pattern: own(timePattern.optional().describe(PATTERN_MEANING)),
  unit: own(oneOf(['s', 'ms', 'us', 'ns']).optional().describe('What a number in a timestamp or datetime counts.')),
});

export const modeKey = oneOf(ACTIONS)
  .optional()
  .describe('What a row does to the graph. By default it sets the mapped properties, and keeps the others.');

/** No mode is an INSERT, until the schema shows that one would destroy something. */
export function actionOf({ mode }: { readonly mode?: Action }): Action {
  return mode ?? 'INSERT';
}

const mappingKeys = {
  nameFrom: own(
    elementNameFrom.optional().describe('The column whose cell names the tag or edge type, in place of name.'),
  ),
  mode: modeKey,
  unique: own(flag.optional().describe('Stops the job if two rows give one key different values.')),
  label: own(
    z
      .strictObject({
        ...columnKeys,
        minus: own(
          oneOf(['DELETE', 'DELETE_VERTEX', 'DELETE_VERTEX_WITH_EDGES'])
            .default('DELETE')
            .describe('What a row marked - does.'),
        ),
      })
      .optional()
      .describe('A column of + and -, which write and delete.'),
  ),
  filter: z
    .object({ expr: text.optional().describe('A condition on the cells, such as Record[1] == "a".') })
    .optional()
    .describe('Keeps only some rows for this mapping.'),
  each: own(
    z
      .strictObject({
        ...columnKeys,
        separator: own(
          z
            .string()
            .min(1, 'some text')
            .optional()
            .describe('What separates the items. With none, the cell is one item.'),
        ),
        json: own(flag.optional().describe('The cell is a JSON array.')),
      })
      .optional()
      .describe('Runs the mapping once for each item of a cell, and not at all for an empty one.'),
  ),
  function: own(
    name.optional().describe("One of the module's functions. The mapping reads the records that it returns."),
  ),
  props: z.array(property).optional().describe('The properties to write. By default those that the header names.'),
  omitEmpty,
  expireSeconds,
  ignoreExistedIndex: flag.default(false).describe('Adds IGNORE_EXISTED_INDEX, which leaves stale index entries.'),
};

export const tagKeys = z.object({
  name: name.optional().describe('The tag.'),
  id: id.describe("The vertex's id."),
  ...mappingKeys,
});

export const edgeKeys = z.object({
  name: name.optional().describe('The edge type.'),
  src: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge starts.'),
  dst: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge ends.'),
  rank: rankKeys.optional().describe("The column of the edge's rank. Without it the rank is 0."),
  ...mappingKeys,
});

export type TagKeys = z.output<typeof tagKeys>;
export type EdgeKeys = z.output<typeof edgeKeys>;
export type PropertyKeys = z.output<typeof property>;
