import { counted } from '../../base/counts.ts';
import type { Import } from '../../config/model.ts';
import { listSpaces, readSchema } from '../../nebula/describe.ts';
import type { Graph } from '../../nebula/graph.ts';
import { ERROR_CODES, GraphError } from '../../nebula/graph-error.ts';
import { describeName, effectOf, harmfulNamesIn, replacementOf } from '../../nebula/ngql/harmful-names.ts';
import { quoteName } from '../../nebula/ngql/literals.ts';
import { namedRows } from '../../nebula/ngql/read-definition.ts';
import { splitStatements } from '../../nebula/ngql/script.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import { type Finding, failed, passed, warned } from './finding.ts';

export const SCRATCH_PREFIX = 'graphdrop_doctor_';

/** Each may do all that those before it may. */
const ROLES = ['GUEST', 'USER', 'DBA', 'ADMIN', 'GOD'] as const;
type Role = (typeof ROLES)[number];

const ABILITIES: Readonly<Record<Role, string>> = {
  GUEST: 'may only read',
  USER: 'may load rows, but not create tags or edge types',
  DBA: 'may load rows and create tags and edge types',
  ADMIN: 'may load rows and create tags and edge types',
  GOD: 'may do everything',
};

const HOOK_ROLES: readonly (readonly [RegExp, Role])[] = [
  [/^((CREATE|DROP|CLEAR|ALTER)\s+SPACE|UPDATE\s+CONFIGS|(ADD|DROP)\s+HOSTS)\b/i, 'GOD'],
  [/^(CREATE|DROP|ALTER)\s+(TAG|EDGE)\b/i, 'DBA'],
];

export interface User {
  readonly name: string;
  readonly isGod: boolean;
}

interface Intent {
  /** Absent if none is named, or it cannot be used. */
  readonly space?: string;
  readonly config?: Import;
  readonly needsScratchSpace?: boolean;
}

interface Need {
  readonly role: Role;
  readonly feature: string;
}

function isDenied(error: unknown): boolean {
  return error instanceof GraphError && error.code === ERROR_CODES.noPermission;
}

/** Only GOD may list users. With authorization off everyone may, and may do all else too. */
export async function isGod(graph: Graph): Promise<boolean> {
  try {
    await graph.execute('SHOW USERS');
    return true;
  } catch (error) {
    if (isDenied(error)) return false;
    throw error;
  }
}

function grant(role: Role, space: string, user: User): string {
  return `As root, run: GRANT ROLE ${role} ON ${quoteName(space)} TO ${quoteName(user.name)}`;
}

function hookStatements(hooks: Import['hooks']['before'] = []): string[] {
  return hooks.flatMap(({ statements }) => statements.flatMap((request) => splitStatements(request)));
}

export async function checkSpace(
  graph: Graph,
  space: string,
  user: User,
  config: Import | undefined,
): Promise<{ findings: Finding[]; schema?: SpaceSchema }> {
  try {
    // SHOW SPACES leaves out a space in which the user has no role, and USE tells the two cases apart.
    await graph.execute(`USE ${quoteName(space)}`);
  } catch (error) {
    if (isDenied(error)) {
      return {
        findings: [failed('space', `${space} exists, but ${user.name} has no role in it`, grant('USER', space, user))],
      };
    }
    if (!(error instanceof GraphError && error.kind === 'schema')) throw error;
  }
  const schema = await readSchema(graph, space);
  if (!schema) return { findings: [await checkMissingSpace(graph, space, user, config)] };
  const tags = schema.elements.filter(({ kind }) => kind === 'vertex').length;
  const contents = `${counted(tags, 'tag')}, ${counted(schema.elements.length - tags, 'edge type')}`;
  return {
    findings: [passed('space', `${space} has ${contents} and ${counted(schema.partitions, 'partition')}`)],
    schema,
  };
}

async function checkMissingSpace(
  graph: Graph,
  space: string,
  user: User,
  config: Import | undefined,
): Promise<Finding> {
  const isCreated =
    config?.settings.createSchema ||
    hookStatements(config?.hooks.before).some((text) => /^CREATE\s+SPACE\b/i.test(text));
  if (isCreated && user.isGod) return passed('space', `${space} does not exist yet, and the config creates it`);
  const others = await listSpaces(graph);
  const message = `there is no space ${space}${others.length > 0 ? `; ${user.name} can see ${others.join(', ')}` : ''}`;
  const advice = user.isGod
    ? 'Check the name, or create the space by loading with --create-schema.'
    : `Check the name, or have root create the space, which only GOD may do. ${grant('DBA', space, user)}`;
  return failed('space', message, advice);
}

/** One may belong to a round trip that is still running, so it is never dropped here. */
export async function checkScratchSpaces(graph: Graph): Promise<Finding[]> {
  return (await listSpaces(graph))
    .filter((space) => space.startsWith(SCRATCH_PREFIX))
    .map((space) =>
      warned(
        'space',
        `${space} is left from a round trip`,
        `Unless that is still running, run: DROP SPACE ${quoteName(space)}`,
      ),
    );
}

function needsOf({ space, config, needsScratchSpace }: Intent): Need[] {
  const needs: Need[] = [];
  if (space !== undefined) needs.push({ role: 'USER', feature: 'loading' });
  if (needsScratchSpace) needs.push({ role: 'GOD', feature: '--round-trip' });
  if (space === undefined || config === undefined) return needs;
  if (config.settings.clearSpace) needs.push({ role: 'GOD', feature: 'settings.clearSpace' });
  for (const statement of hookStatements([...config.hooks.before, ...config.hooks.after])) {
    for (const [pattern, role] of HOOK_ROLES) {
      // Only the keywords are shown, as the rest of a hook may be private.
      const keywords = pattern.exec(statement)?.[0];
      if (keywords) needs.push({ role, feature: `a hook's ${keywords.toUpperCase()}` });
    }
  }
  return needs;
}

async function roleOf(graph: Graph, user: User, space: string | undefined): Promise<Role | undefined> {
  if (space === undefined) return undefined;
  const rows = await namedRows(graph, `SHOW ROLES IN ${quoteName(space)}`);
  const own = rows.find((row) => String(row.Account) === user.name);
  return ROLES.find((role) => role === String(own?.['Role Type']));
}

export async function checkRole(graph: Graph, user: User, intent: Intent): Promise<Finding[]> {
  if (user.isGod) return [passed('role', `${user.name} ${ABILITIES.GOD}: it is GOD, or authorization is off`)];
  const { space, config } = intent;
  const role = await roleOf(graph, user, space);
  const standing = role ? `${user.name} is ${role} in ${space} and ${ABILITIES[role]}` : `${user.name} is not GOD`;
  const rank = role ? ROLES.indexOf(role) : -1;
  const unmet = needsOf(intent).filter((need) => ROLES.indexOf(need.role) > rank);
  const needed = ROLES.findLast((each) => unmet.some((need) => need.role === each));
  if (needed !== undefined) {
    const reasons = new Set(unmet.map((need) => `${need.feature} needs ${need.role}`));
    const advice =
      needed === 'GOD' || space === undefined
        ? 'Log in as root, or do without what needs GOD.'
        : grant(needed, space, user);
    return [failed('role', `${standing}; ${[...reasons].join(', ')}`, advice)];
  }
  if (space === undefined)
    return [passed('role', `${standing}; a role is held in a space, so name one that it may use`)];
  const setting = (['createSchema', 'addProperties'] as const).find((name) => config?.settings[name]);
  if (role === 'USER' && setting) {
    return [warned('role', `${standing}; settings.${setting} needs DBA if any is missing`, grant('DBA', space, user))];
  }
  return [passed('role', standing)];
}

/** A dot blanks the reads on which updates and orphan checks rest. The other harms stop only a few features. */
export function checkNames({ name, elements }: SpaceSchema): Finding[] {
  const harmful = harmfulNamesIn(elements);
  if (harmful.length === 0) return [passed('names', `no name in ${name} breaks reads`)];
  return harmful.map((each) =>
    (each.harm === 'dot' ? failed : warned)(
      'names',
      `${describeName(each)}: ${effectOf(each.harm)}`,
      `NebulaGraph cannot rename, so drop it, create it as ${JSON.stringify(replacementOf(each))}, and load its data again.`,
    ),
  );
}
