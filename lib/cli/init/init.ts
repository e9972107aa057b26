import { basename, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { ConfigError } from '../../base/errors.ts';
import { printable } from '../../base/quote.ts';
import { printConfig } from '../../config/dialects/print.ts';
import { passwordOf } from '../../config/environment.ts';
import { translateConfig } from '../../config-file/load.ts';
import { readSchema, refuseHiddenSpace } from '../../nebula/describe.ts';
import { Graph } from '../../nebula/graph.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import { engineOf } from '../../sources/database/url.ts';
import { type ConnectionFlags, clientOf } from '../flags.ts';
import { type InvocationFlags, invocationOf } from '../invocation-flags.ts';
import type { DraftLine, DraftMapping, DraftSource, FoundData } from './draft.ts';
import { describePaths } from './files/describe.ts';
import { sourceForElement } from './live-space.ts';
import { modelGraph } from './model.ts';
import { renderConfig } from './render.ts';

export interface InitFlags extends ConnectionFlags, InvocationFlags {
  readonly from?: string;
  readonly encoding?: string;
}

/** The bundles are two folders below the package's root. */
const JSON_SCHEMA = new URL('../../config.schema.json', import.meta.url);

export async function init(paths: readonly string[], flags: InitFlags): Promise<void> {
  process.stdout.write(
    flags.from === undefined ? await draftConfig(paths, flags) : translate(flags.from, paths, flags),
  );
}

/** The config for some data, for a live space, or for both. */
export async function draftConfig(paths: readonly string[], flags: InitFlags): Promise<string> {
  const { paths: _paths, space, ...others } = invocationOf(paths, flags);
  if (Object.values(others).some((value) => value !== undefined)) {
    throw new ConfigError([
      'the flags for ids, modes and zones go with --from; here, set their keys in the printed config',
    ]);
  }
  if (paths.length === 0 && space === undefined)
    throw new ConfigError(['give data files, --space NAME, both, or --from FILE']);
  const live = space === undefined ? undefined : await liveSchema(space, flags);
  if (paths.length === 0 && !live?.elements.length) {
    throw new ConfigError([
      `the graph has no space ${space} with a tag or an edge type; correct its name, or give data files too`,
    ]);
  }
  const data = paths.length > 0 ? await describeData(paths, live, flags) : undefined;
  const { selfMapping = [], omissions = [] } = data ?? {};
  for (const omission of omissions) warn(`left out ${omission}`);
  const sources = data ? [...modelGraph(data, live), ...selfMapping] : (live?.elements.map(sourceForElement) ?? []);
  const settings = settingsFor(sources, data, live);
  const schemaPath = relative('.', fileURLToPath(JSON_SCHEMA));
  return renderConfig({ space, client: clientOf(flags), live, sources, omissions, settings, schemaPath });
}

async function describeData(
  paths: readonly string[],
  live: SpaceSchema | undefined,
  { encoding }: InitFlags,
): Promise<FoundData> {
  if (paths.some(engineOf)) return (await import('./catalog.ts')).describeDatabase(paths, warn);
  return describePaths(paths, live?.elements ?? [], { encoding, warn });
}

function settingsFor(sources: readonly DraftSource[], data: FoundData | undefined, live?: SpaceSchema): DraftLine[] {
  const exists = ({ name }: DraftMapping): boolean => live?.elements.some((each) => each.name === name) ?? false;
  const creates = sources.some(({ mappings }) => mappings.length === 0 || !mappings.every(exists));
  const hasBareIds = data?.hasGlobalIds || Boolean(data?.selfMapping?.length);
  const lines = [
    creates && {
      keys: { createSchema: true },
      evidence: { reason: 'creates what is missing, with types that fit every row' },
    },
    hasBareIds && {
      keys: { sharedIds: 'stop' },
      evidence: { reason: 'ids have no prefix, so two tags must not share one' },
    },
  ];
  return lines.filter((line) => line !== false);
}

function warn(text: string): void {
  console.error(`warning: ${printable(text)}`);
}

function translate(from: string, paths: readonly string[], flags: InitFlags): string {
  const { document, warnings } = translateConfig(from, process.env, invocationOf(paths, flags));
  for (const warning of warnings) warn(warning);
  const comment = `Translated from ${printable(basename(from))}. Save it in the same folder, where its paths start.`;
  return printConfig(document, [comment]);
}

async function liveSchema(space: string, flags: InitFlags): Promise<SpaceSchema | undefined> {
  const client = clientOf(flags);
  const graph = new Graph({ client, password: passwordOf(), connections: 1, retryMs: 0 });
  try {
    const live = await readSchema(graph, space);
    if (!live) await refuseHiddenSpace(graph, space, client.user);
    return live;
  } finally {
    await graph.close();
  }
}
