import type { IdMapping, Source } from '../../config/model.ts';
import { columnsOf } from '../columns.ts';
import { withIds } from '../ids.ts';
import type { BoundMapping } from './binding.ts';

/** Tells a mapping's ids and properties what their source says of all its cells. */
export function withSourceSpellings(mapping: BoundMapping, { csv, format, snapshot }: Source): BoundMapping {
  const spelt = (id: IdMapping<number>): IdMapping<number> => {
    const nullValue = id.nullValue ?? format.nullValue;
    return {
      ...id,
      // What export wrote is exact, and so are a function's records and a database's values.
      ...((csv.escaped || mapping.function || snapshot) && { exact: true }),
      ...(nullValue && { spellings: Object.fromEntries(columnsOf(id).map((column) => [column, { nullValue }])) }),
    };
  };
  const props = mapping.props.map((prop) =>
    csv.escaped ? { ...prop, format: { ...prop.format, isExport: true } } : prop,
  );
  return { ...withIds(mapping, spelt), props };
}
