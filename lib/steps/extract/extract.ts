import { sumOf } from '../../base/counts.ts';
import { ConfigError } from '../../base/errors.ts';
import type { Source } from '../../config/model.ts';
import { JobFailure, ResumableFailure, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { FormatError, MisfitError } from '../../formats/format.ts';
import { type WantedColumns, wantedColumns } from '../../mapping/wanted-columns.ts';
import { type Increment, incrementOf, type Watermark } from '../../sources/database/increment.ts';
import { JsonRows } from '../../sources/database/json-rows.ts';
import { addressOf, type DatabaseRemote } from '../../sources/database/keys.ts';
import { RefusedStatement } from '../../sources/database/link.ts';
import { openRelation, type Relation, selectRows } from '../../sources/database/relation.ts';
import type { ListedTable, Session } from '../../sources/database/session.ts';
import { withSession } from '../../sources/database/with-session.ts';
import { ImportMemory } from '../feeds/memory/import-memory.ts';
import type { JobRequest } from '../plan.ts';
import { REQUEST_KEY, readJson, writeJson } from '../shared/work-files.ts';
import { SegmentWriter } from '../stage/segment-writer.ts';
import { describeColumns, withEveryColumn } from '../stage/stage-parts.ts';
import { stageRows } from '../stage/stage-rows.ts';
import type { ExtractOutput } from './contract.ts';

type Context = TaskContext<'extract'>;

const STOP_POLL_MS = 250;
const OUT_OF_TIME =
  'the read was stopped, or took longer than one task may; if so, read fewer rows or columns in a job, or load it with "graphdrop run"';

/** One source, ready to be read. */
interface OpenSource {
  readonly position: number;
  readonly source: Source;
  readonly relation: Relation;
  readonly asked: WantedColumns;
}

/**
 * Stages all that a job reads of one database. A snapshot ends with its connection, so the task neither hands over
 * nor keeps anything of an attempt that failed: the next one reads every table again.
 */
export async function extract(context: Context): Promise<Results['extract']> {
  const { host, store, spec, outputKey } = context;
  const request = await readJson<JobRequest>(store, REQUEST_KEY);
  const { login } = request.import.sources[spec.sources[0]].remote as DatabaseRemote;
  const stop = new AbortController();
  const poll = setInterval(() => {
    if (context.shouldStop()) stop.abort(new ResumableFailure(`${addressOf(login)}: ${OUT_OF_TIME}`));
  }, STOP_POLL_MS);
  try {
    const work = (session: Session): Promise<ExtractOutput> => readAll(context, request, session);
    await writeJson(store, outputKey, await withSession(login, (name) => host.secret(name), work, stop.signal));
    return { output: outputKey };
  } finally {
    clearInterval(poll);
  }
}

async function readAll(context: Context, request: JobRequest, session: Session): Promise<ExtractOutput> {
  let listed: Promise<ListedTable[]> | undefined;
  const tables = (): Promise<ListedTable[]> => (listed ??= session.catalog.tables());
  const opened: OpenSource[] = [];
  // Every table is locked, and every mistake found, before the first is read.
  for (const position of context.spec.sources) {
    const source = request.import.sources[position];
    const asked = wantedColumns(source);
    const open = openRelation(session, tables, source.remote as DatabaseRemote, asked, source.increasingColumn);
    opened.push({ position, source, asked, relation: await about(source, open) });
  }
  await session.checkSnapshot?.();
  const outputs: ExtractOutput[] = [];
  for (const each of opened) outputs.push(await about(each.source, readOne(context, request, session, each)));
  return { objects: outputs.flatMap(({ objects }) => objects), notes: outputs.flatMap(({ notes }) => notes) };
}

async function readOne(
  context: Context,
  request: JobRequest,
  session: Session,
  open: OpenSource,
): Promise<ExtractOutput> {
  const { position, source, relation, asked } = open;
  const { where, watermark, note } = relation.increasing
    ? await newRows(context, request, session, open)
    : ({} as Increment);
  const rows = new JsonRows(relation.fields, asked);
  const wanted = withEveryColumn(asked, [...rows.types.keys()]);
  // The connection is dropped when time is up, with a message that fits a database.
  const writer = new SegmentWriter({ ...context, shouldStop: () => false }, String(position));
  const batches = session.rows(selectRows(session, relation, where, source.limit));
  const { fractionColumns } = await stageRows(rows.of(batches), wanted, writer);

  const { segments } = writer;
  const records = { ...describeColumns({ indexed: rows, wanted }), fractionColumns, hasBom: false };
  const { path: name } = source;
  const version = watermark ? JSON.stringify(watermark) : rows.digest();
  const size = sumOf(segments, ({ bytes }) => bytes);
  const engine = relation.engineWithoutSnapshots;
  const unpinned = engine && `its engine, ${engine}, has no snapshots, so it is read as it is when its turn comes`;
  return {
    objects: [{ source: position, isRemote: true, name, key: name, version, size, staged: { segments, records } }],
    notes: [note, unpinned].flatMap((text) => (text ? [`${name}: ${text}`] : [])),
  };
}

/** A table's watermark is its version, which a roll remembers as it does a file's. */
async function newRows(context: Context, request: JobRequest, session: Session, open: OpenSource): Promise<Increment> {
  const { position, source, relation, asked } = open;
  const memory = await ImportMemory.of(context, request);
  const version = request.import.policy?.reload
    ? undefined
    : await memory.versionOf({ source: position, name: source.path });
  return incrementOf(session, relation, {
    previous: version?.startsWith('{') ? (JSON.parse(version) as Watermark) : undefined,
    overlap: (source.remote as DatabaseRemote).overlap,
    now: context.host.now(),
    async digestOf(where) {
      const rows = new JsonRows(relation.fields, asked);
      for await (const _ of rows.of(session.rows(selectRows(session, relation, where))));
      return rows.digest();
    },
  });
}

async function about<T>({ path }: Source, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof MisfitError || error instanceof RefusedStatement)
      throw new ConfigError([`${path}: ${error.message}`]);
    throw error instanceof FormatError ? new JobFailure(`${path}: ${error.message}`) : error;
  }
}
