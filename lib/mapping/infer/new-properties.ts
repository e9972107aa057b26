import { ConfigError } from '../../base/errors.ts';
import type { ElementDefinition, PropertyDefinition, SpaceDefinition } from '../../config/model.ts';
import type { ElementSchema } from '../../nebula/schema.ts';
import { describe } from '../bind/match-properties.ts';
import { findName, positionsOf } from '../columns.ts';
import { PropertyTyper } from './missing.ts';
import type { Profile } from './profile.ts';
import { withHarmlessNames } from './rename.ts';

/** The properties that the rows give and the graph's tags and edge types lack. Each definition has only those. */
export function newProperties(
  live: readonly ElementSchema[],
  declared: SpaceDefinition | undefined,
  profile: Profile,
): { additions: ElementDefinition[]; notes: string[]; typeNotes: string[] } {
  const typer = new PropertyTyper([...live, ...profile.elements]);
  const additions = profile.elements.flatMap(({ kind, name, props, ttl }): ElementDefinition[] => {
    const element = named(live, kind, name);
    if (!element) return [];
    const names = element.props.map((prop) => prop.name);
    // Another spelling of a property is a slip, and a TTL is more than a property.
    const lacking = props.filter((prop) => positionsOf(prop.name, names).length === 0 && prop.name !== ttl?.property);
    const inConfig = named(declared?.elements ?? [], kind, name)?.props ?? [];
    const added = lacking
      .filter((prop) => typer.isWanted(kind, prop))
      .map(
        (prop) =>
          nullable(
            element,
            inConfig.find((each) => each.name === prop.name),
          ) ?? typer.define(element, prop),
      );
    return added.length > 0 ? [{ kind, name: element.name, props: added, indexes: [] }] : [];
  });
  typer.refuseMerges();
  const { elements, notes } = withHarmlessNames(additions);
  return {
    additions: elements.map((each, at) => ({ ...each, name: additions[at].name })),
    notes,
    typeNotes: typer.notes,
  };
}

function named<E extends Pick<ElementSchema, 'kind' | 'name'>>(
  all: readonly E[],
  kind: E['kind'],
  name: string,
): E | undefined {
  const own = all.filter((each) => each.kind === kind);
  return (
    own.find((each) => each.name === name) ??
    own[
      findName(
        name,
        own.map((each) => each.name),
      )
    ]
  );
}

/** A default or a NOT NULL would change what the rows that are already there read as. */
function nullable(element: ElementSchema, prop: PropertyDefinition | undefined): PropertyDefinition | undefined {
  if (prop === undefined || (prop.nullable && (prop.default ?? prop.defaultExpression) === undefined)) return prop;
  throw new ConfigError([
    `the config's schema makes ${prop.name} of ${describe(element)} NOT NULL or gives it a default, and --add-properties adds only properties that are NULL in the rows already there; add it with ALTER`,
  ]);
}
