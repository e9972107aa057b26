import { ConfigError } from '../../base/errors.ts';
import { quote } from '../../base/quote.ts';
import { listed } from '../../base/said-once.ts';
import type { ElementDefinition, ElementKind, PropertyDefinition, SpaceDefinition } from '../../config/model.ts';
import { harmlessName } from '../../nebula/ngql/harmful-names.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { describe } from '../bind/match-properties.ts';
import { findName, nameFinder } from '../columns.ts';
import { columnType } from './column-type.ts';
import { idTypeOf, whyTextIds } from './id-profile.ts';
import { type Profile, type PropertyProfile, tooMany } from './profile.ts';
import { withHarmlessNames } from './rename.ts';

type Named = Pick<ElementSchema, 'kind' | 'name'>;

/** Past this, the column that gives the names is surely the wrong one. */
const MAX_NEW_ELEMENTS = 500;
const MERGE_ADVICE =
  'which would become one number; in a config, which graphdrop init drafts, set its type to string to keep them apart, or to double';

export function hasElement(elements: readonly Named[], { kind, name }: Named): boolean {
  const names = elements.filter((each) => each.kind === kind).map((each) => each.name);
  return findName(name, names) >= 0;
}

/** The space with only the tags and edge types that the graph lacks: as the config declares them, or the rows show. */
export function missingSchema(
  live: SpaceSchema | undefined,
  declared: SpaceDefinition | undefined,
  profile: Profile,
): { missing: SpaceDefinition; notes: string[]; typeNotes: string[] } {
  const existing = live?.elements ?? [];
  const fromConfig = (declared?.elements ?? []).filter(
    ({ kind, name }) =>
      !existing.some((each) => each.kind === kind && [name, harmlessName(name, 'element')].includes(each.name)),
  );
  const typer = new PropertyTyper([...existing, ...fromConfig, ...profile.elements]);
  const whyIds = live || declared?.idType ? undefined : whyTextIds(profile.ids);
  const finderOf = (kind: ElementKind): ((name: string) => number) =>
    nameFinder([...existing, ...fromConfig].filter((each) => each.kind === kind).map(({ name }) => name));
  const finders = { vertex: finderOf('vertex'), edge: finderOf('edge') };
  const unknown = profile.elements.filter(({ kind, name }) => finders[kind](name) < 0);
  if (unknown.length > MAX_NEW_ELEMENTS)
    throw tooMany(`${MAX_NEW_ELEMENTS} tags and edge types`, unknown[MAX_NEW_ELEMENTS].name);
  const fromRows = unknown.map(
    ({ props, ...element }): ElementDefinition => ({
      ...element,
      props: props.filter((prop) => typer.isWanted(element.kind, prop)).map((prop) => typer.define(element, prop)),
      indexes: [],
    }),
  );
  typer.refuseMerges();
  const { elements, notes } = withHarmlessNames([...fromConfig, ...fromRows]);
  const clashes = elements.filter((element, at) =>
    [...existing, ...elements.slice(0, at)].some(({ name }) => name === element.name),
  );
  if (clashes.length > 0) {
    throw new ConfigError(
      clashes.map(
        (each) => `${describe(each)} cannot be created, as a tag and an edge type cannot share a name; rename one`,
      ),
    );
  }
  const typeNotes = [...(whyIds ? [`Ids are text, since ${whyIds}.`] : []), ...typer.notes];
  return {
    missing: { ...declared, idType: declared?.idType ?? idTypeOf(profile.ids), elements },
    notes,
    typeNotes,
  };
}

/** Decides which of the properties that rows show are defined, and with which types. */
export class PropertyTyper {
  /** By the reason. */
  readonly #textColumns = new Map<string, string[]>();
  readonly #merges: string[] = [];
  readonly #used: Record<ElementKind, Set<string>> = { vertex: new Set(), edge: new Set() };

  constructor(
    elements: readonly { kind: ElementKind; props: readonly Pick<PropertyProfile, 'name' | 'isUnfilled'>[] }[],
  ) {
    for (const { kind, props } of elements)
      for (const prop of props) if (!prop.isUnfilled) this.#used[kind].add(prop.name);
  }

  /** Why columns that are mostly numbers or dates are text. */
  get notes(): string[] {
    return Array.from(this.#textColumns, ([why, [first, ...others]]) => {
      const likewise = others.length > 0 ? ` So is the ${listed(others)}.` : '';
      return `The ${first} is text, since ${why}.${likewise}`;
    });
  }

  /** Where a cell names the element, it gets the properties that its own rows fill, and those that nothing has. */
  isWanted(kind: ElementKind, { name, isUnfilled }: PropertyProfile): boolean {
    return !isUnfilled || ![name, harmlessName(name, 'property')].some((each) => this.#used[kind].has(each));
  }

  define(element: Named, prop: PropertyProfile): PropertyDefinition {
    const { type, whyText, merged } = columnType(prop);
    const subject = `column ${quote(prop.name)} of ${describe(element)}`;
    if (whyText) this.#textColumns.set(whyText, [...(this.#textColumns.get(whyText) ?? []), subject]);
    if (merged) this.#merges.push(`the ${subject} has ${merged.map(quote).join(' and ')}, ${MERGE_ADVICE}`);
    return { name: prop.name, type, nullable: true };
  }

  refuseMerges(): void {
    if (this.#merges.length > 0) throw new ConfigError(this.#merges);
  }
}
