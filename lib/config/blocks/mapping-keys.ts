import { z } from 'zod';
import { flag, formatKeys, name, oneOf, own, parsed, text, wholeNumber } from '../key-types.ts';
import { ACTIONS } from '../model.ts';

const PROPERTY_TYPE =
  /^(bool|int(8|16|32|64)?|float|double|string|fixed_string\(\d+\)|date|time|datetime|timestamp|duration|geography(\((point|linestring|polygon)\))?)$/;

const position = wholeNumber(0, 999_999);
const index = position.optional().describe('The column, counted from 0.');
const column = own(name.optional().describe('The column, by its name in the header.'));
const omitEmpty = own(
  flag.optional().describe('An empty cell leaves the property out of the write. On for UPSERT and UPDATE_ONLY.'),
);

const id = z.object({
  type: oneOf(['INT', 'INT64', 'STRING']).optional().describe("The id's type. By default the space's."),
  index,
  column,
  concatItems: z
    .array(z.union([position, text, z.strictObject({ column: own(name.describe('A name in the header.')) })]))
    .default([])
    .describe('Parts to join: a number is a column, and anything else is text.'),
  function: oneOf(['hash']).optional().describe("Replaces the text with NebulaGraph's hash() of it."),
});

const property = z.object({
  name: name.describe("The property's name in the schema."),
  type: parsed((written) => {
    const type = written.toLowerCase().replaceAll(' ', '');
    if (type === '') return type;
    return PROPERTY_TYPE.test(type) ? type.replace(/^int$/, 'int64') : undefined;
  }, 'bool, int, float, double, string, date, time, datetime, timestamp, duration or geography')
    .optional()
    .describe("The property's type. The schema decides."),
  index,
  column,
  nullable: flag.default(false).describe('Turns on nullValue, the alternatives and defaultValue.'),
  nullValue: text.optional().describe('The cell text that means NULL. By default an empty cell.'),
  alternativeIndices: z.array(position).default([]).describe('Columns to try in order while the value is NULL.'),
  alternativeColumns: own(z.array(name).default([]).describe('The same by name, tried after alternativeIndices.')),
  defaultValue: text.nullable().optional().describe('Read in place of a cell that is still NULL.'),
  omitEmpty,
  ...formatKeys,
  pattern: own(name.optional().describe("How dates and times are spelt, in Java's letters, such as dd/MM/yyyy.")),
  unit: own(oneOf(['s', 'ms', 'us', 'ns']).optional().describe('What a number in a timestamp or datetime counts.')),
});

const mappingKeys = {
  mode: oneOf(ACTIONS).default('INSERT').describe('What a row does to the graph.'),
  label: own(
    z
      .strictObject({
        index,
        column,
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
  props: z.array(property).optional().describe('The properties to write. By default those that the header names.'),
  omitEmpty,
  ignoreExistedIndex: flag.default(false).describe('Adds IGNORE_EXISTED_INDEX, which leaves stale index entries.'),
};

export const tagKeys = z.object({
  name: name.describe('The tag.'),
  id: id.describe("The vertex's id."),
  ...mappingKeys,
});

export const edgeKeys = z.object({
  name: name.describe('The edge type.'),
  src: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge starts.'),
  dst: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge ends.'),
  rank: z.object({ index, column }).optional().describe("The column of the edge's rank. Without it the rank is 0."),
  ...mappingKeys,
});

export type TagKeys = z.output<typeof tagKeys>;
export type EdgeKeys = z.output<typeof edgeKeys>;
export type IdKeys = z.output<typeof id>;
export type PropertyKeys = z.output<typeof property>;
