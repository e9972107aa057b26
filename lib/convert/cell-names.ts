import { quote } from '../base/quote.ts';
import type { NameFrom, PropertyMapping } from '../config/model.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { cellEquals } from '../formats/csv/scanner.ts';
import type { Binding, BoundMapping } from '../mapping/bind/binding.ts';
import { describe, suggest } from '../mapping/bind/match-properties.ts';
import { columnsOf, firstColumn } from '../mapping/columns.ts';
import { NamePicker, type Picked } from '../mapping/name-picker.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { isBareNull } from '../mapping/values/missing-values.ts';
import type { ElementSchema } from '../nebula/schema.ts';

export type RowTest = (row: Scanner) => boolean;
export type RowCheck = (row: Scanner) => RowFault | undefined;

/** The mappings that one listed mapping became, one for each element. They share one reading of the cell. */
interface Choice {
  readonly picker: NamePicker;
  readonly members: readonly BoundMapping[];
  readonly places: ReadonlyMap<BoundMapping, number>;
}

const choices = new WeakMap<Binding, Map<number, Choice>>();

function choiceOf(nameFrom: NameFrom<number>, origin: number, binding: Binding): Choice {
  const byOrigin = choices.get(binding) ?? new Map<number, Choice>();
  choices.set(binding, byOrigin);
  let choice = byOrigin.get(origin);
  if (!choice) {
    const members = binding.mappings.filter((mapping) => mapping.origin === origin);
    choice = {
      members,
      places: new Map(members.map((member, at) => [member, at])),
      picker: new NamePicker(
        nameFrom,
        members.map(({ name }) => name),
      ),
    };
    byOrigin.set(origin, choice);
  }
  return choice;
}

/** For a mapping whose tag or edge type a cell names: which rows are its own, and what is wrong with one. */
export function elementChoice(
  mapping: BoundMapping,
  nameFrom: NameFrom<number>,
  binding: Binding,
): { isNamed: RowTest; check: RowCheck } {
  const { picker, members, places } = choiceOf(nameFrom, mapping.origin, binding);
  const own = places.get(mapping) ?? -1;
  /** Advice takes a look at every name, so it is worked out once for each cell. */
  const unknowns = new WeakMap<Picked, RowFault>();
  const kind = describe({ kind: mapping.kind, name: '' });
  const { column } = nameFrom;
  const strays = (mapping.strays ?? []).map((stray) => ({ ...stray, isGiven: givesValue(stray) }));
  const lacks = (position: number, name: string): boolean =>
    members[position].strays?.some((stray) => stray.name === name) === true;
  return {
    // The first takes the rows that name no element, so that they are rejected and not filtered out.
    isNamed(row) {
      const { positions, unknown } = picker.pick(row);
      return unknown === undefined ? positions.includes(own) : own === 0;
    },
    check(row) {
      const picked = picker.pick(row);
      const { positions, unknown } = picked;
      if (unknown !== undefined) {
        if (!unknowns.has(picked))
          unknowns.set(picked, unknownName('unknown-label', unknown, `${kind} of the space`, members, column));
        return unknowns.get(picked);
      }
      if (mapping.unfit !== undefined) return { code: 'unfit-label', message: mapping.unfit, column, subject: '' };
      for (const { name, isGiven, value } of strays) {
        if (!isGiven(row) || !positions.every((position) => lacks(position, name))) continue;
        const message = `the row has a value for it, and ${describe(mapping)} has no such property; add it with --add-properties, or empty the cell`;
        return { code: 'unknown-property', message, column: firstColumn(value), subject: `${mapping.name}.${name}` };
      }
      return undefined;
    },
  };
}

/** For the properties that cells name: whether a row gives each copy, and what is wrong with a row's names. */
export function propertyChoice(
  { props, namedProps = [] }: BoundMapping,
  element: ElementSchema,
): { isNamed: (copy: PropertyMapping<number>) => RowTest; check: RowCheck } {
  const names = element.props.map(({ name }) => name);
  const fixed = props.filter(({ nameFrom }) => !nameFrom).map(({ name }) => names.indexOf(name));
  const pickers = new Map<string, NamePicker>();
  const pickerOf = ({ nameFrom = { column: 0 } }: PropertyMapping<number>): NamePicker => {
    const key = JSON.stringify(nameFrom);
    const picker = pickers.get(key) ?? new NamePicker(nameFrom, names);
    pickers.set(key, picker);
    return picker;
  };
  const listed = namedProps.map((prop) => ({
    picker: pickerOf(prop),
    column: prop.nameFrom?.column ?? 0,
    isGiven: givesValue(prop),
  }));
  return {
    isNamed(copy) {
      const [picker, position] = [pickerOf(copy), names.indexOf(copy.name)];
      return (row) => picker.pick(row).positions[0] === position;
    },
    check(row) {
      const taken = [...fixed];
      for (const { picker, column, isGiven } of listed) {
        const { positions, unknown } = picker.pick(row);
        if (unknown !== undefined) {
          if (isGiven(row))
            return unknownName('unknown-property', unknown, `property of ${describe(element)}`, element.props, column);
        } else if (taken.includes(positions[0]) && names[positions[0]] !== '') {
          const message = 'the row names this property twice; keep one value for it';
          return { code: 'property-twice', message, column, subject: `${element.name}.${names[positions[0]]}` };
        } else taken.push(positions[0]);
      }
      return undefined;
    },
  };
}

/** A constant is always given, and a cell unless it is empty or NULL. */
function givesValue(property: PropertyMapping<number>): RowTest {
  const columns = columnsOf(property.value);
  const marker = Buffer.from(property.nulls?.marker ?? '');
  return (row) =>
    columns.length === 0 ||
    columns.some(
      (column) =>
        row.starts[column] < row.ends[column] &&
        !cellEquals(row, column, marker) &&
        !isBareNull(row, column, property.format.nullSpellings),
    );
}

function unknownName(
  code: string,
  name: string,
  what: string,
  known: readonly { readonly name: string }[],
  column: number,
): RowFault {
  const message =
    name === ''
      ? `the cell is empty, so it names no ${what}; fill it in`
      : `${quote(name)} is no ${what}${suggest(name, known)}`;
  return { code, message, column, subject: '' };
}
