import type { Column, IdMapping, MappedValue, Mapping, PropertyMapping, ValuePart, Variable } from '../config/model.ts';

/** What becomes of each piece of a mapping. What it does not mention stays. */
export interface Visitor<C> {
  readonly column: (column: Column) => C;
  /** The text, or the column, that takes the place of each variable that is known by now. */
  readonly variables?: Readonly<Partial<Record<Variable, string | { readonly column: Column }>>>;
  /** Sees each id, rank and property value before its parts are visited. */
  readonly value?: (value: MappedValue) => MappedValue;
}

const STAMPS: readonly Variable[] = ['jobStart', 'fileTime'];

/** For a visitor that leaves the columns as they are. */
export function rewriteValues(mapping: Mapping, visitor: Omit<Visitor<Column>, 'column'>): Mapping {
  return rewriteMapping(mapping, { ...visitor, column: (column) => column });
}

export function valuesOf(mapping: Mapping): MappedValue[] {
  const values: MappedValue[] = [];
  const collect = (value: MappedValue): MappedValue => {
    values.push(value);
    return value;
  };
  rewriteValues(mapping, { value: collect });
  return values;
}

export function variablesOf(mapping: Mapping): Variable[] {
  return valuesOf(mapping)
    .flatMap(({ parts, generated = [] }) => [...parts, ...generated])
    .flatMap((part) => ('variable' in part ? [part.variable] : []));
}

/** Whether an id or the rank depends on the row's line, which tells rows apart only within one file. */
export function isKeyedByLine({ props: _props, time: _time, ...keys }: Mapping): boolean {
  return variablesOf(keys).includes('line');
}

/** What is absent stays so, as a header's mappings are spread over those of the config. */
export function rewriteMapping<C>(mapping: Mapping, visitor: Visitor<C>): Mapping<C> {
  const { label, nameFrom, props, time, each, ...rest } = mapping;
  const shared = {
    ...(label && { label: rewriteColumn(label, visitor) }),
    ...(nameFrom && { nameFrom: rewriteColumn(nameFrom, visitor) }),
    ...(each && { each: rewriteColumn(each, visitor) }),
    ...(props && { props: props.map((property) => rewriteProperty(property, visitor)) }),
    ...(time && { time: rewriteProperty(time, visitor) }),
  };
  const id = (own: IdMapping): IdMapping<C> => ({ ...rewriteValue(own, visitor), type: own.type, keepAs: own.keepAs });
  if (rest.kind === 'vertex') return { ...rest, ...shared, id: id(rest.id) };
  const { src, dst, rank } = rest;
  return { ...rest, ...shared, src: id(src), dst: id(dst), rank: rank && rewriteValue(rank, visitor) };
}

export function rewriteProperty<C>(property: PropertyMapping, visitor: Visitor<C>): PropertyMapping<C> {
  const { value, nulls, nameFrom, ...rest } = property;
  return {
    ...rest,
    value: rewriteValue(value, visitor),
    ...(nameFrom && { nameFrom: rewriteColumn(nameFrom, visitor) }),
    ...(nulls && { nulls: { ...nulls, alternatives: nulls.alternatives.map((each) => visitor.column(each)) } }),
  };
}

function rewriteValue<C>(given: MappedValue, visitor: Visitor<C>): MappedValue<C> {
  const rewritePart = (part: ValuePart): ValuePart<C> => {
    const known = 'variable' in part ? (visitor.variables?.[part.variable] ?? part) : part;
    if (typeof known === 'string') return { text: known };
    return 'column' in known ? rewriteColumn(known, visitor) : known;
  };
  const value = visitor.value?.(given) ?? given;
  const isStamp = value.parts.some((part) => 'variable' in part && STAMPS.includes(part.variable));
  return {
    ...value,
    ...(isStamp && visitor.variables && { isStamp }),
    parts: value.parts.map(rewritePart),
    generated: value.generated?.map(rewritePart),
  };
}

function rewriteColumn<Picker extends { readonly column: Column }, C>(
  picker: Picker,
  visitor: Visitor<C>,
): Omit<Picker, 'column'> & { column: C } {
  return { ...picker, column: visitor.column(picker.column) };
}
