import type { ElementKind } from '../../config/model.ts';
import { foldName } from '../../mapping/columns.ts';
import { effectOf, harmlessName, harmsOf } from '../../nebula/ngql/harmful-names.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { type DraftLine, type DraftMapping, type DraftSource, guess } from './draft.ts';
import { elementNamed, matchProperties, pickerOf, propertyKeys } from './live-space.ts';
import { graphName, referenceName } from './names.ts';
import { assignRoles, type Role } from './roles.ts';
import type { ColumnDescription, ConfigBlock, DataSet, Evidence, ForeignKey, TableDescription } from './tables.ts';

/** Makes tags and edges of tables. `live` is the space, if it exists. */
export function modelGraph(data: DataSet, live: SpaceSchema | undefined): DraftSource[] {
  return new GraphModel(data, live).sources();
}

class GraphModel {
  readonly #live: SpaceSchema | undefined;
  readonly #elements: readonly ElementSchema[];
  readonly #roles: readonly Role[];
  /** What each name stands for. Mappings with the same signature may share a name. */
  readonly #signatures = new Map<string, string>();
  /** By the name of the table, whether or not there is one. */
  readonly #tags = new Map<string, string>();
  /** The ends that no table has, and whose vertices are therefore made from the edges. */
  readonly #implied = new Set<string>();
  readonly #hasPrefixes: boolean;

  constructor({ tables, hasGlobalIds }: DataSet, live: SpaceSchema | undefined) {
    this.#live = live;
    this.#elements = live?.elements ?? [];
    this.#roles = assignRoles(tables, this.#elements);
    for (const { kind, name, props } of this.#elements) this.#signatures.set(foldName(name), signatureOf(kind, props));
    for (const { table, kind, names, match } of this.#roles)
      if (kind === 'vertex') this.#tags.set(table.name, match?.element.name ?? this.#claim(names.slice(0, 1)));
    for (const role of this.#roles) for (const { table } of role.references) this.#addImplied(table, role);
    this.#hasPrefixes = new Set(this.#tags.values()).size > 1 && !hasGlobalIds;
  }

  sources(): DraftSource[] {
    const tables = this.#roles.filter(({ kind }) => kind === 'vertex');
    const joins = this.#roles.filter(({ kind }) => kind === 'edge');
    // A join table has a name of its own, which a foreign key's made-up one must not take.
    const edges = joins.map((role) => this.#sourcesOf(role, [...this.#impliedTags(role), this.#joinEdge(role)]));
    const tags = tables.map((role) =>
      this.#sourcesOf(role, [this.#tag(role), ...role.references.map((key) => this.#referenceEdge(role, key))]),
    );
    return [...tags, ...edges].flat();
  }

  #sourcesOf({ table, unusable }: Role, mappings: readonly DraftMapping[]): DraftSource[] {
    const notes = unusable.map(
      ({ columns, table: target }) => `No edge comes of ${columns.join(', ')}, as that is not the key of ${target}.`,
    );
    return table.sources.map((origin, at) => ({
      origin,
      notes: at === 0 ? [...(table.notes ?? []), ...notes] : [],
      mappings: withoutColumns(mappings, table.absentColumns?.[at] ?? []),
    }));
  }

  #addImplied(table: string, { match }: Role): void {
    if (this.#tags.has(table)) return;
    const tags = this.#elements.filter(({ kind }) => kind === 'vertex');
    const known = elementNamed([table], tags)?.element;
    // The ends of an edge type that exists are taken to be loaded apart.
    if (match && !known) return;
    this.#tags.set(table, known?.name ?? this.#claim([table]));
    if (!known?.props.length) this.#implied.add(table);
  }

  /** The first of the names that is free, or that stands for the same already. */
  #claim(names: readonly string[], signature?: string): string {
    const spelt = names.map((name) => harmlessName(graphName(name), 'element'));
    for (let at = 0; ; at++) {
      const name = spelt[at] ?? `${spelt.at(-1)}_${at - spelt.length + 2}`;
      const held = this.#signatures.get(foldName(name));
      if (held !== undefined && held !== signature) continue;
      this.#signatures.set(foldName(name), signature ?? 'taken');
      return this.#elements.find((element) => foldName(element.name) === foldName(name))?.name ?? name;
    }
  }

  /** The id of a row of `target`, as some columns of `table` give it. */
  #id(target: string, table: TableDescription, names: readonly string[] | undefined): ConfigBlock {
    const tag = this.#tags.get(target);
    const prefix = this.#hasPrefixes && tag !== undefined ? `${tag}:` : undefined;
    const columns = names?.map((name) => columnIn(table, name));
    const isText = prefix !== undefined || (columns?.length ?? 0) > 1;
    const hash = isText && this.#live?.idType.kind === 'int' ? 'hash' : undefined;
    return { ...(columns ? keyPicker(columns) : { generate: generatorFor(table) }), prefix, function: hash };
  }

  #referredId(table: TableDescription, { table: target, columns, isRequired, nullValue }: ForeignKey): ConfigBlock {
    return { ...this.#id(target, table, columns), optional: isRequired ? undefined : true, nullValue };
  }

  #end(side: 'src' | 'dst', table: TableDescription, key: ForeignKey): DraftLine {
    return { keys: { [side]: { id: this.#referredId(table, key) } }, evidence: key.evidence, reads: key.columns };
  }

  #tag(role: Role): DraftMapping {
    const { table, match, references } = role;
    const { key } = table;
    const id = this.#id(table.name, table, key?.columns);
    const what = generatorFor(table) === 'row' ? 'its cells' : 'its place';
    const evidence = key?.evidence ?? guess(`it has no key, so a row's id is made of ${what}`);
    // The key is kept as it was written, unless that is the id. So is a reference that may be none.
    const inId = key && !id.prefix && key.columns.length === 1 ? key.columns : [];
    const inEdges = references.flatMap((each) => (each.evidence.isGuess ? [] : each.columns));
    const used = [...inId, ...inEdges.filter((name) => !key?.columns.includes(name))];
    const mayDiffer = match && id.prefix ? guess('the tag exists; remove the prefix if its ids have none') : undefined;
    return {
      kind: 'vertex',
      name: this.#tags.get(table.name) as string,
      evidence: this.#evidenceOfName(role) ?? mayDiffer,
      lines: [{ keys: { id }, evidence }, ...(key && !key.isEnforced ? [UNIQUE] : [])],
      props: propertiesOf(role, used, [...(key?.columns ?? []), ...references.flatMap(({ columns }) => columns)]),
    };
  }

  #referenceEdge({ table, references }: Role, key: ForeignKey): DraftMapping {
    const own = this.#tags.get(table.name) as string;
    const nameOf = ({ columns, table: target }: ForeignKey): string =>
      referenceName(columns.length === 1 ? columns[0] : '', target);
    const isAlone = references.every((other) => other === key || nameOf(other) !== nameOf(key));
    const long = `${own}_${key.columns.join('_')}`;
    return {
      kind: 'edge',
      name: this.#claim(isAlone ? [nameOf(key), long] : [long], signatureOf('edge', [])),
      lines: [{ keys: { src: { id: this.#id(table.name, table, table.key?.columns) } } }, this.#end('dst', table, key)],
      props: [],
      ends: [own, this.#tags.get(key.table)],
    };
  }

  #joinEdge(role: Role): DraftMapping {
    const { table, names, match, references } = role;
    const ends = references.flatMap(({ columns }) => columns);
    const rank = rankOf(table, ends);
    const used = [...ends, ...(rank.isOnlyRank ? [rank.column as string] : [])];
    const others = table.columns.filter(({ name }) => !used.includes(name));
    const tags = references.map((key) => this.#tags.get(key.table));
    // Tables that share a verb are one edge type, so long as they have the same columns.
    const isVerb = names[0] !== table.name;
    return {
      kind: 'edge',
      name:
        match?.element.name ?? this.#claim([names[0], table.name], isVerb ? signatureOf('edge', others) : undefined),
      evidence: this.#evidenceOfName(role),
      lines: [this.#end('src', table, references[0]), this.#end('dst', table, references[1]), ...rank.lines],
      props: propertiesOf(role, used, used),
      ends: tags,
    };
  }

  #impliedTags({ table, references }: Role): DraftMapping[] {
    return references
      .filter((key) => this.#implied.has(key.table))
      .map((key) => ({
        kind: 'vertex',
        name: this.#tags.get(key.table) as string,
        evidence: { reason: 'no table has this end, so each of its ids becomes a vertex' },
        lines: [{ keys: { id: this.#referredId(table, key) } }],
        props: [],
      }));
  }

  #evidenceOfName({ match }: Role): Evidence | undefined {
    const isNew = !match && this.#elements.length > 0;
    return isNew ? guess('nothing in the space is like it, so it is created') : match?.evidence;
  }
}

const UNIQUE: DraftLine = { keys: { unique: true } };

/** The mappings for a part of a table that lacks some of its columns. */
function withoutColumns(mappings: readonly DraftMapping[], absent: readonly string[]): DraftMapping[] {
  const isPresent = ({ reads = [] }: DraftLine): boolean => !reads.some((name) => absent.includes(name));
  return mappings
    .filter(({ lines }) => lines.every(isPresent))
    .map((mapping) => ({ ...mapping, props: mapping.props.filter(isPresent) }));
}

function signatureOf(kind: ElementKind, props: readonly { readonly name: string }[]): string {
  return JSON.stringify([kind, ...props.map(({ name }) => name).sort()]);
}

function columnIn({ columns }: TableDescription, name: string): ColumnDescription {
  return columns.find((column) => column.name === name) ?? { name };
}

function keyPicker(columns: readonly ColumnDescription[]): ConfigBlock {
  return columns.length === 1 ? pickerOf(columns[0]) : { columns: columns.map(({ name }) => name) };
}

/** A hash of the cells outlasts a change of order, but would make one of two equal rows. */
function generatorFor({ key, rowsRepeat = !key }: TableDescription): string {
  return rowsRepeat ? 'line' : 'row';
}

interface Rank {
  readonly lines: readonly DraftLine[];
  readonly column?: string;
  /** The column is called so, and is no property. */
  readonly isOnlyRank?: boolean;
}

function rankOf(table: TableDescription, ends: readonly string[]): Rank {
  const { key, columns } = table;
  const named = columns.find(({ name }) => name === table.rank);
  if (named) return { lines: [{ keys: { rank: pickerOf(named) } }, UNIQUE], column: named.name, isOnlyRank: true };
  const rest = (key?.columns ?? []).filter((name) => !ends.includes(name)).map((name) => columnIn(table, name));
  const { pairsRepeat = !key || rest.length > 0 } = table;
  if (!pairsRepeat) return { lines: [] };
  const why = table.pairsRepeat ? 'pairs repeat' : 'pairs may repeat';
  if (rest.length !== 1) {
    const generate = generatorFor(table);
    const reason = `${why}, so ${generate === 'row' ? 'each different row' : 'each row'} is an edge of its own`;
    return { lines: [{ keys: { rank: { generate } }, evidence: { reason } }] };
  }
  const [column] = rest;
  const rank = { ...pickerOf(column), function: column.type?.startsWith('int') ? undefined : 'hash' };
  const line = { keys: { rank }, evidence: { reason: `${why}, and this tells them apart` } };
  return { lines: key?.isEnforced ? [line] : [line, UNIQUE] };
}

/** `used` are no properties of a new tag or edge type, and `spare` need be none of one that exists. */
function propertiesOf({ table, match }: Role, used: readonly string[], spare: readonly string[]): DraftLine[] {
  const without = (names: readonly string[]): ColumnDescription[] =>
    table.columns.filter(({ name }) => !names.includes(name));
  return match ? matchProperties(match.element.props, table.columns, without(spare)) : without(used).map(newProperty);
}

function newProperty(column: ColumnDescription): DraftLine {
  const { name, type, note = type, settings } = column;
  const [harm] = harmsOf(name, 'property');
  const reason = [note, harm && `renamed, since ${effectOf(harm)}`].filter(Boolean).join('; ');
  return {
    keys: { ...propertyKeys(harmlessName(name, 'property'), column), ...settings },
    evidence: { reason },
    reads: [name],
  };
}
