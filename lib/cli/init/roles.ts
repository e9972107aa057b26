import type { ElementKind } from '../../config/model.ts';
import type { ElementSchema } from '../../nebula/schema.ts';
import { type ElementMatch, elementNamed, elementWithColumns } from './live-space.ts';
import { verbIn } from './names.ts';
import type { ForeignKey, TableDescription } from './tables.ts';

/** What a table's rows become. */
export interface Role {
  readonly table: TableDescription;
  readonly kind: ElementKind;
  /** The names that its tag or edge type may have, the best first. */
  readonly names: readonly string[];
  /** The tag or edge type of the space that it fills. */
  readonly match?: ElementMatch;
  /** The foreign keys that give an id, each with its columns in the order of that key. An edge has two. */
  readonly references: readonly ForeignKey[];
  /** Those that refer to something other than a vertex's key. */
  readonly unusable: readonly ForeignKey[];
}

export function assignRoles(tables: readonly TableDescription[], elements: readonly ElementSchema[]): Role[] {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const usable = tables.map((table) => table.foreignKeys.map((key) => inKeyOrder(key, byName.get(key.table))));
  const referred = new Set(usable.flat().map((key) => key?.table));
  const roles = tables.map((table, at): Role => {
    const all = usable[at].filter((key) => key !== undefined);
    const mayBeEdge = all.length >= 2 && !referred.has(table.name);
    const verb = mayBeEdge ? verbIn(table.name, all[0].table, all[1].table) : undefined;
    const names = [table.name, ...(table.aliases ?? [])];
    const candidates = mayBeEdge ? elements : elements.filter(({ kind }) => kind === 'vertex');
    const match = elementNamed([table.name, ...(verb ? [verb] : []), ...names], candidates);
    const isEdge = match ? match.element.kind === 'edge' : mayBeEdge && isJoinTable(table, all);
    // Only the end of an edge may become a vertex that no table has.
    const references = isEdge ? all.slice(0, 2) : all.filter((key) => byName.has(key.table));
    const unusable = table.foreignKeys.filter((_, each) => usable[at][each] === undefined);
    const kind = isEdge ? 'edge' : 'vertex';
    return { table, kind, names: isEdge && verb ? [verb, ...names] : names, match, references, unusable };
  });
  const taken = new Set(roles.map(({ match }) => match?.element));
  return roles.map((role) => {
    if (role.match) return role;
    const free = elements.filter((element) => element.kind === role.kind && !taken.has(element));
    const match = elementWithColumns(role.table.columns, free);
    taken.add(match?.element);
    return { ...role, match };
  });
}

/** Undefined if it refers to other columns than that table's key. */
function inKeyOrder(foreignKey: ForeignKey, target: TableDescription | undefined): ForeignKey | undefined {
  if (!target) return foreignKey;
  const key = target.key?.columns ?? [];
  const { columns, references = key } = foreignKey;
  const isKey = columns.length === key.length && key.every((name) => references.includes(name));
  return isKey ? { ...foreignKey, columns: key.map((name) => columns[references.indexOf(name)]) } : undefined;
}

/** Its rows say that two things are related, and have no identity but that. */
function isJoinTable({ isEdgeList, key, columns }: TableDescription, references: readonly ForeignKey[]): boolean {
  if (isEdgeList) return true;
  if (references.length !== 2) return false;
  const ends = references.flatMap((each) => each.columns);
  if (!key || ends.every((name) => key.columns.includes(name))) return true;
  // Some frameworks number the rows of every table.
  const isNumbered = key.columns.length === 1 && /^id$/i.test(key.columns[0]) && !ends.includes(key.columns[0]);
  return isNumbered && columns.length === ends.length + 1;
}
