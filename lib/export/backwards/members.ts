import { ConfigError } from '../../base/errors.ts';
import { type ElementDefinition, isDelete, type Mapping, type Source } from '../../config/model.ts';
import { describe, suggest } from '../../mapping/bind/match-properties.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { keyWidth } from '../read/reader.ts';
import { type KeyField, keyFields } from './key-field.ts';
import { PropertyField } from './property-field.ts';

/** One mapping's share of a row. */
export interface Member {
  readonly element: ElementDefinition;
  readonly schema: ElementSchema;
  readonly keys: readonly KeyField[];
  readonly props: readonly PropertyField[];
  readonly labelColumn?: number;
  /** It is an edge that is found from its source, as the members before it give no more of its key. */
  readonly isFollowed?: boolean;
}

export interface MemberSetting {
  readonly space: SpaceSchema;
  readonly isExact: boolean;
  readonly commaDelimited: boolean;
}

/** The element that a mapping writes. Throws if there is none, or if the graph cannot tell what the rows were. */
export function elementOf(mapping: Mapping, elements: readonly ElementDefinition[], space: string): ElementDefinition {
  const refuse = (problem: string): ConfigError => new ConfigError([`${describe(mapping)} ${problem}`]);
  if (mapping.nameFrom || mapping.props?.some(({ nameFrom }) => nameFrom)) {
    throw refuse('takes a name from a cell, which has no inverse; give each name a mapping of its own');
  }
  if (mapping.each ?? mapping.function)
    throw refuse('makes several elements of a row, which has no inverse; leave it out');
  if (isDelete(mapping.action)) throw refuse('deletes, which has no inverse; leave it out');
  if (mapping.filter !== undefined)
    throw refuse('has a filter, which has no inverse; export with a config that has none');
  const known = elements.filter(({ kind }) => kind === mapping.kind);
  const element = known.find(({ name }) => name === mapping.name);
  if (!element) throw new ConfigError([`space ${space} has no ${describe(mapping)}${suggest(mapping.name, known)}`]);
  return element;
}

export function refuseSelfMapping({ auto }: Source): void {
  if (auto)
    throw new ConfigError(['its files map themselves, so the config has no columns to write; list its mappings']);
}

export function toMember(mapping: Mapping<number>, element: ElementDefinition, setting: MemberSetting): Member {
  const { space, isExact, commaDelimited } = setting;
  const schema = space.elements.find(({ name }) => name === element.name) as ElementSchema;
  const props = (mapping.props ?? []).flatMap((prop): PropertyField[] => {
    const at = schema.props.findIndex(({ name }) => name === prop.name);
    if (at < 0 && !prop.optional) {
      throw new ConfigError([`${describe(element)} has no property ${prop.name}${suggest(prop.name, schema.props)}`]);
    }
    const hasVariable = prop.value.parts.some((part) => 'variable' in part);
    if (hasVariable && prop.value.parts.some((part) => 'column' in part)) {
      throw new ConfigError([`${element.name}.${prop.name} mixes cells with a variable, which has no inverse`]);
    }
    // What a job makes up, such as its start, was never in the file.
    if (at < 0 || hasVariable) return [];
    const options = { ...prop.format, utcOffsetSeconds: space.utcOffsetSeconds, commaDelimited };
    return [new PropertyField(prop, schema.props[at], keyWidth(element) + at, options, isExact)];
  });
  return { element, schema, keys: keyFields(mapping, space.idType), props, labelColumn: mapping.label?.column };
}

/**
 * Orders a row's mappings so that the first is scanned, and each of the others is looked up by a key that those
 * before it give, or followed from a source that they give. Throws if there is no such order.
 */
export function joinOrder(members: readonly Member[]): Member[] {
  const generated = members.find(({ keys }) => keys.some(({ isGenerated }) => isGenerated));
  if (generated) throw new ConfigError([`${describe(generated.element)} has a generated key, which has no inverse`]);
  const edgesFirst = members.toSorted((a, b) => b.keys.length - a.keys.length);
  // A scan of a mapping that some rows lack would miss those rows.
  const inEveryRow = edgesFirst.filter(({ keys }) => keys.every(({ absentAs }) => absentAs === undefined));
  const order = [inEveryRow, edgesFirst]
    .flatMap((leads) => [false, true].flatMap((mayFollow) => leads.map((lead) => orderFrom(lead, members, mayFollow))))
    .find((each) => each?.length === members.length);
  const known = new Set(order?.flatMap(filledColumns));
  // With no order, an id that cannot be read back is the likelier cause, so it is named first.
  for (const member of order ?? edgesFirst) {
    const given = order ? known : new Set(filledColumns(member));
    for (const field of [...member.keys, ...member.props]) {
      if (field.path.columns.every((column) => given.has(column))) continue;
      const what =
        'role' in field ? `the ${field.role} of ${describe(member.element)}` : `${member.element.name}.${field.name}`;
      throw new ConfigError([
        `${what} ${field.path.obstacle}; map its columns to properties too, or export without the config`,
      ]);
    }
  }
  if (order) return order;
  const names = members.map(({ element }) => describe(element)).join(', ');
  throw new ConfigError([
    `${names} share a row, and none of them gives the keys of all the others; give each a file of its own`,
  ]);
}

function filledColumns({ keys, props }: Member): number[] {
  return [...keys, ...props].flatMap(({ path }) => (path.obstacle ? [] : path.columns));
}

function orderFrom(lead: Member, members: readonly Member[], mayFollow: boolean): Member[] | undefined {
  const known = new Set(filledColumns(lead));
  const isKnown = ({ path }: KeyField): boolean => path.columns.every((each) => known.has(each));
  if (!lead.keys.every(isKnown)) return undefined;
  const order = [lead];
  for (let rest = members.filter((member) => member !== lead); ; ) {
    const keyed = rest.find(({ keys }) => keys.every(isKnown));
    const next = keyed ?? rest.find(({ keys }) => mayFollow && isKnown(keys[0]));
    if (!next) return order;
    order.push({ ...next, isFollowed: !keyed });
    rest = rest.filter((member) => member !== next);
    for (const column of filledColumns(next)) known.add(column);
  }
}
