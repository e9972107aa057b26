import { ConfigError } from '../../base/errors.ts';
import { quote } from '../../base/quote.ts';
import { listed } from '../../base/said-once.ts';
import type { ElementDefinition, ElementKind, SpaceDefinition } from '../../config/model.ts';
import { harmlessName } from '../../nebula/ngql/harmful-names.ts';
import type { ElementSchema, SpaceSchema } from '../../nebula/schema.ts';
import { describe } from '../bind/match-properties.ts';
import { findName } from '../columns.ts';
import { columnType } from './column-type.ts';
import { idTypeOf, whyTextIds } from './id-profile.ts';
import type { Profile, PropertyProfile } from './profile.ts';
import { withHarmlessNames } from './rename.ts';

type Named = Pick<ElementSchema, 'kind' | 'name'>;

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
  // Where a cell names the element, it gets the properties that its own rows fill, and those that nothing has.
  const isUsed = (wanted: ElementKind, name: string): boolean =>
    [...existing, ...fromConfig, ...profile.elements].some(
      ({ kind, props }) =>
        kind === wanted &&
        props.some(
          (prop) =>
            [name, harmlessName(name, 'property')].includes(prop.name) && !('isUnfilled' in prop && prop.isUnfilled),
        ),
    );
  const whyIds = live || declared?.idType ? undefined : whyTextIds(profile.ids);
  const typeNotes = whyIds ? [`Ids are text, since ${whyIds}.`] : [];
  const merges: string[] = [];
  const textColumns = new Map<string, string[]>();
  const typeOf = (element: Named, prop: PropertyProfile): string => {
    const { type, whyText, merged } = columnType(prop);
    const subject = `column ${quote(prop.name)} of ${describe(element)}`;
    if (whyText) textColumns.set(whyText, [...(textColumns.get(whyText) ?? []), subject]);
    if (merged) merges.push(`the ${subject} has ${merged.map(quote).join(' and ')}, ${MERGE_ADVICE}`);
    return type;
  };
  const fromRows = profile.elements
    .filter((element) => !hasElement([...existing, ...fromConfig], element))
    .map(
      ({ props, ...element }): ElementDefinition => ({
        ...element,
        props: props
          .filter((prop) => !prop.isUnfilled || !isUsed(element.kind, prop.name))
          .map((prop) => ({ name: prop.name, type: typeOf(element, prop), nullable: true })),
        indexes: [],
      }),
    );
  for (const [why, [first, ...others]] of textColumns) {
    const likewise = others.length > 0 ? ` So is the ${listed(others)}.` : '';
    typeNotes.push(`The ${first} is text, since ${why}.${likewise}`);
  }
  if (merges.length > 0) throw new ConfigError(merges);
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
  return { missing: { ...declared, idType: declared?.idType ?? idTypeOf(profile.ids), elements }, notes, typeNotes };
}
