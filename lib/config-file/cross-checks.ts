import { quote } from '../base/quote.ts';
import { type Import, isDelete, type Mapping, onlyKindOf, SETTINGS, type Source } from '../config/model.ts';
import { macrosIn, TIME_MACROS } from '../config/path-macros.ts';
import { isKeyedByLine } from '../mapping/visitor.ts';

export interface SettingsConflict {
  /** `loader`, a key under `settings`, or the mapping, to point at. */
  readonly at: string | Mapping;
  readonly message: string;
}

/** What is wrong with the settings as a whole. Call it again after flags have changed them. */
export function settingsProblems(config: Import): string[] {
  return settingsConflicts(config).map(({ message }) => message);
}

export function settingsConflicts({ settings, sources, policy = {} }: Import): SettingsConflict[] {
  const conflicts: SettingsConflict[] = [];
  const check = (holds: boolean, at: string | Mapping, message: string): void => {
    if (!holds) conflicts.push({ at, message });
  };
  for (const [name, setting] of SETTINGS) {
    const value = settings[name];
    if (!('min' in setting) || typeof value !== 'number') continue;
    const { min, max, range = max === undefined ? `${min} or more` : `from ${min} to ${max}` } = setting;
    check(value >= min && value <= (max ?? value), name, `${name} must be ${range}`);
  }
  check(
    settings.orphanEdges !== 'ignore' || settings.maxOrphanEdges === undefined,
    'orphanEdges',
    'orphanEdges: ignore counts no orphans, so maxOrphanEdges could never stop the job; remove one of them',
  );

  const hasStream = sources.some(({ isStream }) => isStream);
  check(
    !settings.clearSpace || (policy.loader !== 'roll' && !hasStream),
    'clearSpace',
    'clearSpace would remove what earlier jobs loaded, which is never loaded again; remove it',
  );
  for (const { path, limit, mappings } of sources.filter(({ increasingColumn }) => increasingColumn !== undefined)) {
    check(policy.loader === 'roll', 'loader', `${path} has increasingColumn, which needs "loader: roll"; add that`);
    check(
      limit === undefined,
      'loader',
      `${path} has a limit, and a roll would never load the rows past it; remove it`,
    );
    for (const mapping of mappings) {
      check(
        !isKeyedByLine(mapping),
        mapping,
        `${path} has increasingColumn, so each job numbers its rows from 1, and an id or rank made of the line would overwrite earlier rows; make it of a key column, or as "graphdrop init" does for a table with no key`,
      );
    }
  }
  const isPartial = ({ limit, ...origin }: Source): boolean =>
    limit !== undefined || macrosIn(origin).some((macro) => TIME_MACROS.includes(macro));
  check(
    policy.loader !== 'swap' ||
      !(hasStream || sources.some(isPartial) || (policy.maxBytes ?? policy.from ?? policy.to) !== undefined),
    'loader',
    'a swap reads one whole snapshot, so it cannot have Kafka, time macros, a window, max-mb or limit',
  );

  const all = sources.flatMap((source) => source.mappings);
  const only = onlyKindOf(settings);
  const loaded = all.filter(({ kind }) => only === undefined || kind === only);
  check(
    loaded.length > 0 || all.length === 0 || sources.some(({ auto }) => auto),
    'only',
    `only ${settings.only} are to be loaded, but no source maps any; remove "only"`,
  );
  const deleter = loaded.find(({ action, label }) => [action, label?.minus].includes('DELETE_VERTEX_WITH_EDGES'));
  const writer = loaded.find(({ kind, action }) => kind === 'edge' && !isDelete(action));
  if (deleter && writer) {
    const clash = `${quote(deleter.name)} deletes vertices with their edges, and ${quote(writer.name)} writes edges`;
    conflicts.push({ at: deleter, message: `${clash}; one job cannot do both, so run them as two` });
  }
  return conflicts;
}
