import { createHash } from 'node:crypto';
import { onlyKindOf } from '../../../config/model.ts';
import type { TaskContext } from '../../../engine/context.ts';
import type { Ledger } from '../../../engine/host.ts';
import { readable } from '../../../engine/job-ledger.ts';
import { LEDGER_FORMAT_VERSION } from '../../../engine/state.ts';
import type { Results } from '../../../engine/task.ts';
import type { JobRequest } from '../../plan.ts';
import type { ListedObject } from '../../stage/staging.ts';
import { READ_CHECKPOINT } from './script.ts';

interface Stored {
  readonly formatVersion: number;
}

interface Snapshot {
  /** Of the last snapshot, if the graph holds that and nothing since. */
  readonly digest?: string;
}

export type KnownSpace = Pick<Results['readCheckpoint'], 'spaceId' | 'epoch'>;
type Offsets = Readonly<Record<number, string>>;

export function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
}

export function memoryIdOf(
  space: string,
  importId: string | undefined,
  only: string | undefined,
  epoch: number,
): string {
  return digestOf([space, importId, only, epoch]);
}

/** One memory's items in the ledger. They outlive jobs. */
export class MemoryItems {
  readonly #ledger: Ledger;
  readonly #group: string;

  constructor(ledger: Ledger, memory: string) {
    this.#ledger = ledger;
    this.#group = `memory/${memory}`;
  }

  async get<T>(id: string): Promise<T | undefined> {
    return readable(await this.#ledger.get<T & Stored>(this.#group, id))?.value;
  }

  /** By the rest of their ids. */
  async list<T>(idPrefix: string): Promise<Map<string, T>> {
    const items = await this.#ledger.list<T & Stored>(this.#group, idPrefix);
    return new Map(items.map((item) => [item.id.slice(idPrefix.length), readable(item).value]));
  }

  async update<T>(id: string, change: (old: T | undefined) => T): Promise<void> {
    for (;;) {
      const item = readable(await this.#ledger.get<T & Stored>(this.#group, id));
      const value = { formatVersion: LEDGER_FORMAT_VERSION, ...change(item?.value) };
      if (await this.#ledger.put(this.#group, id, value, item?.version ?? 0)) return;
    }
  }
}

/** What an import has loaded, across jobs. Only the job that holds the space changes it. */
export class ImportMemory {
  /** Names its items in the ledger, and its files in the host's memory. */
  readonly id: string;
  readonly #items: MemoryItems;
  readonly #request: Pick<JobRequest, 'import'>;

  /** The memory that a job's first step picked. */
  static async of(
    { host, ledger }: Pick<TaskContext<'list'>, 'host' | 'ledger'>,
    request: JobRequest,
  ): Promise<ImportMemory> {
    const [recognized] = await ledger.resultsOf<'readCheckpoint'>(READ_CHECKPOINT);
    return new ImportMemory(host.ledger, request, recognized?.epoch);
  }

  constructor(ledger: Ledger, request: Pick<JobRequest, 'import' | 'importId'>, epoch = 0) {
    const { space, policy, settings } = request.import;
    // A file whose vertices are loaded has its edges still to come. A swap's keys are of both kinds.
    const only = policy?.loader === 'swap' ? undefined : onlyKindOf(settings);
    this.id = memoryIdOf(space, request.importId, only, epoch);
    this.#items = new MemoryItems(ledger, this.id);
    this.#request = request;
  }

  /** Kept in the first epoch's memory. */
  space(): Promise<KnownSpace | undefined> {
    return this.#items.get('space');
  }

  noteSpace(space: KnownSpace): Promise<void> {
    return this.#items.update('space', () => space);
  }

  /** An object that has been rewritten since has not. */
  async hasLoaded(object: ListedObject): Promise<boolean> {
    return (await this.versionOf(object)) === (object.version ?? '');
  }

  /** The version that was loaded last. */
  async versionOf(object: Pick<ListedObject, 'source' | 'name'>): Promise<string | undefined> {
    return (await this.#items.get<{ version: string }>(this.#objectId(object)))?.version;
  }

  noteLoaded(object: ListedObject): Promise<void> {
    return this.#items.update(this.#objectId(object), () => ({ name: object.name, version: object.version ?? '' }));
  }

  async offsets(source: number): Promise<Offsets> {
    return (await this.#items.get<{ offsets: Offsets }>(this.#offsetsId(source)))?.offsets ?? {};
  }

  /** Offsets go back only after a reload, so a late repeat of this call does no harm. */
  advanceOffsets(source: number, ends: Offsets, isReload = false): Promise<void> {
    return this.#items.update<{ offsets: Offsets }>(this.#offsetsId(source), (old) => {
      if (isReload) return { offsets: ends };
      const later = Object.entries(ends).filter(
        ([partition, end]) => BigInt(end) > BigInt(old?.offsets[Number(partition)] ?? -1),
      );
      return { offsets: { ...old?.offsets, ...Object.fromEntries(later) } };
    });
  }

  /** Undefined until the import's keys have been stored. */
  snapshot(): Promise<Snapshot | undefined> {
    return this.#items.get('snapshot');
  }

  noteSnapshot(digest: string | undefined): Promise<void> {
    return this.#items.update('snapshot', () => ({ digest }));
  }

  #objectId({ source, name }: Pick<ListedObject, 'source' | 'name'>): string {
    return `object/${digestOf([this.#sourceId(source), name])}`;
  }

  #offsetsId(source: number): string {
    return `offsets/${digestOf(this.#sourceId(source))}`;
  }

  /** Not its position, so that adding a source forgets nothing. Sources of one path are told apart by their order. */
  #sourceId(source: number): [string, number] {
    const paths = this.#request.import.sources.map(({ path }) => path);
    return [paths[source], paths.slice(0, source).filter((path) => path === paths[source]).length];
  }
}
