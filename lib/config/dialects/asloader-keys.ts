import { z } from 'zod';
import { flag, name, oneOf, own, text, wholeNumber } from '../key-types.ts';
import { carried } from './draft.ts';

const column = z.object({
  column_name: name.optional(),
  column_position: wholeNumber(1, 1_000_000).optional(),
  type: oneOf(['integer', 'float', 'string', 'blob', 'timestamp', 'json', 'geojson']).optional(),
  dst_type: oneOf(['integer', 'string', 'blob']).optional(),
  encoding: text.optional(),
  remove_prefix: text.optional(),
});

const textOrColumn = z.union([text, column]);

const bin = z.object({
  name: textOrColumn.describe("The property's name, or the column that names it."),
  value: textOrColumn.describe('A constant, or a column.'),
});

const mapping = z.object({
  secondary_mapping: flag.default(false),
  key: column.describe('The column of the id.'),
  set: textOrColumn.describe('The tag, or the column that names it.'),
  bin_list: z.array(bin).describe('The properties.'),
});

/** The keys of Aerospike's asloader, and those of graphdrop's that may be added to them. */
export const asloaderKeys = z.object({
  version: oneOf(['2.0']).describe('It is "2.0".'),
  input_type: carried,
  dsv_config: z
    .object({ delimiter: carried, n_columns_datafile: carried, header_exist: flag.default(false) })
    .prefault({}),
  mappings: z.array(mapping).describe('How a row becomes vertices and edges.'),
  client: own(carried.clone()),
  manager: own(carried.clone()),
  settings: own(carried.clone()),
  trigger: own(carried.clone()),
});

export type AsloaderKeys = z.output<typeof asloaderKeys>;
export type MappingKeys = z.output<typeof mapping>;
export type BinKeys = z.output<typeof bin>;
export type ColumnKeys = z.output<typeof column>;
