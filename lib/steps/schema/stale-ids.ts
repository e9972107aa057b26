import { setTimeout as sleep } from 'node:timers/promises';
import type { ElementKind, Hook, Import } from '../../config/model.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import type { GraphOptions } from '../../nebula/graph.ts';
import { GraphError } from '../../nebula/graph-error.ts';
import { KEYWORDS } from '../../nebula/ngql/ddl.ts';
import { elementsChangedBy, hookEffects, type NamedInHook } from '../hooks/hook-effects.ts';
import { currentClientOf, heartbeatMsOf, withGraph } from '../shared/connect.ts';

// A tag or an edge type that is dropped and created again has a new id. Until its next heartbeat, a graphd turns the
// name into the old one: writes and look-ups then succeed, and the rows vanish. No statement shows the id, so the only
// cure is to wait, and the sign that it is needed is a graphd that knows a name before it is created.

const WAIT_SLICE_MS = 200;
const PROBE_TIMEOUT_MS = 4000;
const NOT_FOUND = /\b(Space|Tag|Edge)NotFound\b/;

/** How long a schema change takes to reach every daemon for certain. */
export function settleMsOf(config: Import): number {
  return 2 * heartbeatMsOf(config);
}

/** Waits that long. False if the task must stop first. */
export async function outwaitHeartbeats({ host, shouldStop }: TaskEnvironment, config: Import): Promise<boolean> {
  for (const until = host.now() + settleMsOf(config); host.now() < until; await sleep(WAIT_SLICE_MS)) {
    if (shouldStop()) return false;
  }
  return true;
}

/** Whether some graphd has one of these names in its cache. One that does not answer may have. */
export async function isAnyCached(
  place: TaskEnvironment,
  config: Import,
  names: readonly NamedInHook[],
): Promise<boolean> {
  // The name is resolved before the key is checked, so the key's type does not matter.
  const keys: Record<ElementKind, string> = { vertex: '0 YIELD vertex', edge: '0->0 YIELD edge' };
  const probes = names.map(({ kind, spelling }) => `FETCH PROP ON ${spelling} ${keys[kind]} AS x`);
  const client = currentClientOf(place.host, config);
  const answers = await Promise.all(
    client.addresses.map((address) => findEach(place, config, probes, { client: { ...client, addresses: [address] } })),
  );
  return answers.flat().some((found) => found !== false);
}

/** Asked before the hooks run: whether they will create something whose old id a graphd may still hold. */
export async function leaveStaleIds(place: TaskEnvironment, config: Import, hooks: readonly Hook[]): Promise<boolean> {
  // A new space has a new id, which USE gets from metad.
  if (hookEffects(hooks, config.space).dropsSpace) return false;
  const [created, dropped] = [elementsChangedBy(hooks, 'CREATE'), elementsChangedBy(hooks, 'DROP')];
  const descriptions = created.map(({ kind, spelling }) => `DESCRIBE ${KEYWORDS[kind]} ${spelling}`);
  const exists = await findEach(place, config, descriptions);
  const plain = ({ spelling }: NamedInHook): string => spelling.replaceAll('`', '').toLowerCase();
  if (created.some((each, at) => exists[at] !== false && dropped.map(plain).includes(plain(each)))) return true;
  return isAnyCached(
    place,
    config,
    created.filter((_, at) => exists[at] !== true),
  );
}

/** Whether each statement finds what it names, with no wait for it to appear. Undefined where the answer does not tell. */
async function findEach(
  place: TaskEnvironment,
  config: Import,
  statements: string[],
  through: Partial<GraphOptions> = {},
): Promise<(boolean | undefined)[]> {
  const options = { connections: 1, retryMs: 0, schemaWaitMs: 0, timeoutMs: PROBE_TIMEOUT_MS, ...through };
  return withGraph(place, config, options, (graph) =>
    Promise.all(
      statements.map((statement) =>
        graph.execute(statement).then(
          () => true,
          (error: unknown) => {
            if (!(error instanceof GraphError)) throw error;
            return NOT_FOUND.test(error.message) ? false : undefined;
          },
        ),
      ),
    ),
  );
}
