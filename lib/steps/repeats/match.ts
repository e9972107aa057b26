import { sumOf } from '../../base/counts.ts';
import { WordList, wordLists, wordsOf } from '../../base/word-list.ts';
import { VERDICT_BITS } from '../../convert/verdict.ts';
import type { TaskContext, TaskEnvironment } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { Superseded } from '../../report/tally.ts';
import type { Evidence } from '../load/contract.ts';
import { reasonsOf as reasonFiles } from '../merge/exchanges.ts';
import { readSectionOfAll } from '../merge/pieces.ts';
import type { Plan } from '../plan.ts';
import { pushParallelEdges, saveParallelEdges } from '../ranks/parallel-edges.ts';
import { WriteTable } from '../resolve/write-table.ts';
import { chunksWithAny } from '../shared/chunk-set.ts';
import { readPlan, writeSections } from '../shared/work-files.ts';
import { DigestRecords } from './digest-record.ts';
import { describeLostRow, describeSharedId } from './examples.ts';
import { hasIntegerIds, lostRows, type Pair, type Repeat, reasonsOf, sharedId } from './key-rules.ts';

/** Up to this many writes of a key are simply compared each with each. */
const FEW_WRITES = 16;

/** For one partition's repeated keys: why their rows are superseded, and which edges would collapse or ids merge. */
export async function match(context: TaskContext<'match'>): Promise<Results['match']> {
  const { ledger, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const records = new DigestRecords(spec.keys);
  for (const { origin, bytes } of await readSectionOfAll(context, spec.digests, spec.partition))
    records.add(origin, wordsOf(bytes));
  const matcher = new Matcher(plan, records, spec.chunks);
  matcher.matchAll();

  const sections = matcher.reasonsByChunk.map((list) => list.toBuffer());
  await writeSections(store, outputKey, sections);
  const describe = async (pair: Pair | undefined, how: typeof describeLostRow): Promise<string | undefined> =>
    pair &&
    how({ context, plan, chunks: (await ledger.tasksOf<'digest'>(spec.digests.step)).map((task) => task.spec) }, pair);
  const { lostEdges, lostUnique, sharedIntegers } = matcher;
  const refusedId = plan.import.settings.sharedIds === 'stop' ? sharedIntegers.pair : undefined;
  return {
    output: outputKey,
    bytes: sumOf(sections, ({ length }) => length),
    touched: chunksWithAny(sections, context.state().limits),
    lostEdges: { count: lostEdges.count, example: await describe(lostEdges.pair, describeLostRow) },
    lostUnique: { count: lostUnique.count, example: await describe(lostUnique.pair, describeLostRow) },
    parallel: await saveParallelEdges(context, matcher.parallel),
    sharedIds: matcher.sharedIds,
    sharedIntegerIds: { count: sharedIntegers.count, example: await describe(refusedId, describeSharedId) },
  };
}

interface Pairs {
  count: number;
  /** One of them. */
  pair?: Pair;
}

class Matcher {
  /** Pairs of a row and an entry of a `WriteTable`. */
  readonly reasonsByChunk: readonly WordList[];
  readonly lostEdges: Pairs = { count: 0 };
  readonly lostUnique: Pairs = { count: 0 };
  readonly sharedIntegers: Pairs = { count: 0 };
  readonly parallel = new WordList();
  sharedIds = 0;
  readonly #plan: Plan;
  readonly #records: DigestRecords;
  /** The job has several versions of some file. */
  readonly #hasVersions: boolean;

  constructor(plan: Plan, records: DigestRecords, chunks: number) {
    this.reasonsByChunk = wordLists(chunks);
    this.#plan = plan;
    this.#records = records;
    this.#hasVersions = new Set(plan.files.map(({ source, name }) => `${source}/${name}`)).size < plan.files.length;
  }

  matchAll(): void {
    const { lasts } = this.#records;
    for (let key = 0; key < lasts.length; key++) {
      if (lasts[key] === 0) continue;
      if (this.#isPlain(lasts[key])) this.#noteEqualRepeats(lasts[key]);
      else this.#applyRules(this.#repeatsOf(lasts[key]));
    }
  }

  /** Whether the rules can find nothing in a key's writes but equal repeats. That holds for nearly all keys. */
  #isPlain(last: number): boolean {
    const records = this.#records;
    let count = 0;
    let isGuarded = false;
    let areEqual = true;
    for (let record = last; record > 0; record = records.before(record), count++) {
      if (!records.isPlain(record)) return false;
      isGuarded ||= records.isGuarded(record);
      areEqual &&= records.haveSameParts(record, last);
    }
    return !this.#hasVersions && (areEqual || (!isGuarded && count <= FEW_WRITES));
  }

  #noteEqualRepeats(last: number): void {
    const records = this.#records;
    for (let record = records.before(last); record > 0; record = records.before(record)) {
      let later = last;
      while (later !== record && !records.haveSameParts(record, later)) later = records.before(later);
      if (later !== record)
        this.#note(records.chunk(record), records.row(record), records.writeIndex(record), Superseded.equalRepeat);
    }
  }

  #note(chunk: number, row: number, writeIndex: number, reason: Superseded): void {
    this.reasonsByChunk[chunk].push(row);
    this.reasonsByChunk[chunk].push((writeIndex << VERDICT_BITS) | reason);
  }

  #repeatsOf(last: number): Repeat[] {
    const repeats: Repeat[] = [];
    for (let record = last; record > 0; record = this.#records.before(record)) {
      const write = this.#records.write(record);
      const { binding, source, name } = this.#plan.files[write.file];
      const { mappings } = this.#plan.bindings[binding];
      const mapping = mappings[write.writeIndex % mappings.length];
      repeats.push({ chunk: this.#records.chunk(record), write, mapping, source, fileName: name });
    }
    return repeats;
  }

  #applyRules(repeats: readonly Repeat[]): void {
    const elements = new Set(repeats.map(({ mapping }) => mapping.element));
    for (const element of elements) {
      const own = repeats.filter(({ mapping }) => mapping.element === element);
      const reasons = reasonsOf(own);
      own.forEach(({ chunk, write: { row, writeIndex } }, at) => {
        if (reasons[at] !== Superseded.laterRow) this.#note(chunk, row, writeIndex, reasons[at]);
      });
      pushParallelEdges(own, reasons, this.parallel);
      for (const pair of lostRows(own, reasons).reverse())
        add(pair, pair[0].mapping.isUnique ? this.lostUnique : this.lostEdges);
    }
    const shared = repeats[0].mapping.kind === 'vertex' && elements.size > 1 ? sharedId(repeats) : undefined;
    if (shared) this.sharedIds++;
    if (shared && hasIntegerIds(shared)) add(shared, this.sharedIntegers);
  }
}

function add(pair: Pair, pairs: Pairs): void {
  pairs.count++;
  pairs.pair ??= pair;
}

/** Why writes of a chunk are superseded, where it is not simply by a later row. */
export async function readReasons(
  environment: TaskEnvironment,
  { matched, merged }: Evidence,
  chunk: number,
): Promise<WriteTable> {
  const reasons = new WriteTable();
  const pieces =
    matched === undefined ? [] : await readSectionOfAll(environment, reasonFiles(matched, merged?.[matched]), chunk);
  for (const { bytes } of pieces) reasons.addAll(wordsOf(bytes));
  return reasons;
}
