import { ConfigError } from '../../base/errors.ts';
import type { ElementKind } from '../../config/model.ts';
import { foldName } from '../columns.ts';
import { type ColumnProfile, widerType } from './column-type.ts';
import { addIds, emptyIds, type IdProfile } from './id-profile.ts';
import { addValues, emptyValues, type ValueProfile } from './value-profile.ts';

/** What some rows show of the schema that they need. Plain JSON. */
export interface Profile {
  readonly elements: ElementProfile[];
  readonly ids: IdProfile;
}

/** A tag or edge type that need not be inferred. */
export interface KnownElement {
  readonly kind: ElementKind;
  readonly name: string;
  /** The names of its properties, if it is to gain the others that the rows give. */
  readonly props?: readonly string[];
}

export interface ElementProfile {
  readonly kind: ElementKind;
  readonly name: string;
  readonly props: PropertyProfile[];
  ttl?: { readonly property: string; readonly seconds: number };
}

export interface PropertyProfile extends ColumnProfile {
  readonly name: string;
  /** A cell names its element, and no row of that element fills it. */
  isUnfilled?: boolean;
}

/** Past these, the column that gives the names is surely the wrong one. The space may have some of the elements. */
const MAX_ELEMENTS = 4096;
const MAX_PROPERTIES = 1000;

const indexes = new WeakMap<readonly ElementProfile[], Map<string, ElementProfile>>();

export function emptyProfile(): Profile {
  return { elements: [], ids: emptyIds() };
}

/** Names that differ only in case are one name, as they are when rows are loaded. The first spelling stays. */
export function elementIn({ elements }: Profile, kind: ElementKind, name: string): ElementProfile {
  const index = indexes.get(elements) ?? new Map(elements.map((each) => [keyOf(each.kind, each.name), each]));
  indexes.set(elements, index);
  const found = index.get(keyOf(kind, name));
  if (found) return found;
  if (elements.length === MAX_ELEMENTS) throw tooMany(`${MAX_ELEMENTS} tags and edge types`, name);
  const element = { kind, name, props: [] };
  elements.push(element);
  index.set(keyOf(kind, name), element);
  return element;
}

function keyOf(kind: ElementKind, name: string): string {
  return `${kind} ${foldName(name)}`;
}

export function propertyIn({ props }: ElementProfile, name: string, isUnfilled = false): PropertyProfile {
  const found = props.find((each) => each.name === name);
  if (found) {
    found.isUnfilled &&= isUnfilled;
    return found;
  }
  if (props.length === MAX_PROPERTIES) throw tooMany(`${MAX_PROPERTIES} properties of one tag or edge type`, name);
  return props[props.push({ name, isUnfilled }) - 1];
}

export function declare(property: PropertyProfile, type: string | undefined): void {
  if (type !== undefined) property.declared = widerType(property.declared ?? type, type);
}

export function valuesOf(property: PropertyProfile): ValueProfile {
  property.values ??= emptyValues();
  return property.values;
}

export function addProfile(sum: Profile, { elements, ids }: Profile): void {
  addIds(sum.ids, ids);
  for (const { kind, name, props, ttl } of elements) {
    const element = elementIn(sum, kind, name);
    element.ttl ??= ttl;
    for (const { name, declared, largeInteger, values, isUnfilled, otherwise } of props) {
      const property = propertyIn(element, name, isUnfilled);
      declare(property, declared);
      property.otherwise ??= otherwise;
      property.largeInteger ??= largeInteger;
      if (values) addValues(valuesOf(property), values);
    }
  }
}

export function tooMany(what: string, name: string): ConfigError {
  const example = JSON.stringify(name.slice(0, 60));
  return new ConfigError([`the rows name more than ${what}, such as ${example}; check the column that names them`]);
}
