import pMap from 'p-map';
import { WordList, wordLists, wordsOf } from '../../base/word-list.ts';
import { writeKey } from '../../convert/keys/write-record.ts';
import type { TaskContext, TaskEnvironment } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { Superseded } from '../../report/tally.ts';
import type { Plan } from '../plan.ts';
import { chunkSet, hasChunk } from '../shared/chunk-set.ts';
import { IO_CONCURRENCY, readPlan, readSection, writeSections } from '../shared/work-files.ts';
import { forEachRecord, recordAt } from './digest-record.ts';
import { describeLostRow, describeSharedId } from './examples.ts';
import { hasIntegerIds, lostRows, type Pair, type Repeat, reasonsOf, sharedId } from './key-rules.ts';

/** For one partition's repeated keys: why their rows are superseded, and which edges would collapse or ids merge. */
export async function match(context: TaskContext<'match'>): Promise<Results['match']> {
  const { ledger, spec, store, outputKey } = context;
  const plan = await readPlan(context, spec.plan);
  const tasks = await ledger.tasksOf<'digest'>(spec.digests);
  const sections = new Map(
    await pMap(
      tasks,
      async ({ spec: { index }, result }) =>
        [index, wordsOf(await readSection(store, result?.output as string, spec.partition))] as const,
      { concurrency: IO_CONCURRENCY },
    ),
  );

  const reasonsByChunk = wordLists(spec.chunks);
  const counts = { lost: 0, lostUnique: 0, shared: 0, sharedIntegers: 0 };
  let [lostEdge, lostUnique, sharedInteger]: (Pair | undefined)[] = [];
  for (const repeats of byKey(plan, sections, spec.keys)) {
    const elements = new Set(repeats.map(({ mapping }) => mapping.element));
    const isEdge = repeats[0].mapping.kind === 'edge';
    for (const element of elements) {
      const own = repeats.filter(({ mapping }) => mapping.element === element);
      const reasons = reasonsOf(own);
      own.forEach(({ chunk, write: { row, writeIndex } }, at) => {
        if (reasons[at] === Superseded.laterRow) return;
        for (const word of [row, writeIndex, reasons[at]]) reasonsByChunk[chunk].push(word);
      });
      const lost = lostRows(own, reasons);
      const unique = lost.filter(([{ mapping }]) => mapping.isUnique);
      counts.lost += lost.length - unique.length;
      counts.lostUnique += unique.length;
      lostEdge ??= lost.findLast(([{ mapping }]) => !mapping.isUnique);
      lostUnique ??= unique.at(-1);
    }
    const shared = !isEdge && elements.size > 1 ? sharedId(repeats) : undefined;
    if (shared) counts.shared++;
    if (!shared || !hasIntegerIds(shared)) continue;
    counts.sharedIntegers++;
    sharedInteger ??= shared;
  }

  const bytes = reasonsByChunk.map((list) => list.toBuffer());
  await writeSections(store, outputKey, bytes);
  const place = { context, plan, chunks: tasks.map((task) => task.spec) };
  const refusedId = plan.import.settings.sharedIds === 'stop' ? sharedInteger : undefined;
  return {
    output: outputKey,
    touched: chunkSet([...bytes.keys()].filter((chunk) => bytes[chunk].length > 0)),
    lostEdges: { count: counts.lost, example: lostEdge && (await describeLostRow(place, lostEdge)) },
    lostUnique: { count: counts.lostUnique, example: lostUnique && (await describeLostRow(place, lostUnique)) },
    sharedIds: counts.shared,
    sharedIntegerIds: {
      count: counts.sharedIntegers,
      example: refusedId && (await describeSharedId(place, refusedId)),
    },
  };
}

/** The writes of each key, the last first. Only one key's are objects at a time. */
function* byKey(plan: Plan, sections: ReadonlyMap<number, Int32Array>, keys: number): Generator<Repeat[]> {
  /** Where each key's last link ends. A link is a chunk, a position in it, and where the link before it ends. */
  const heads = new Int32Array(keys);
  const links = new WordList();
  for (const [chunk, words] of [...sections].sort(([a], [b]) => a - b)) {
    forEachRecord(words, (key, at) => {
      links.push(chunk);
      links.push(at);
      links.push(heads[key]);
      heads[key] = links.length;
    });
  }
  for (const head of heads) {
    const repeats: Repeat[] = [];
    for (let end = head; end > 0; end = links.words[end - 1]) {
      const chunk = links.words[end - 3];
      const write = recordAt(sections.get(chunk) as Int32Array, links.words[end - 2]);
      const { binding, source, name } = plan.files[write.file];
      const { mappings } = plan.bindings[binding];
      repeats.push({ chunk, write, mapping: mappings[write.writeIndex % mappings.length], source, fileName: name });
    }
    if (repeats.length > 0) yield repeats;
  }
}

/** Why a write of a chunk is superseded, if it is. `matched` is the step that says, if there was one. */
export async function readReasons(
  { ledger, store }: TaskEnvironment,
  matched: string | undefined,
  chunk: number,
): Promise<(row: number, writeIndex: number) => Superseded> {
  const results = matched === undefined ? [] : await ledger.resultsOf<'match'>(matched);
  const sections = await pMap(
    results.filter(({ touched }) => hasChunk(touched, chunk)),
    ({ output }) => readSection(store, output, chunk),
    { concurrency: IO_CONCURRENCY },
  );
  const reasons = new Map<number, Superseded>();
  for (const words of sections.map(wordsOf)) {
    for (let at = 0; at < words.length; at += 3)
      reasons.set(writeKey(words[at], words[at + 1]), words[at + 2] as Superseded);
  }
  return (row, writeIndex) => reasons.get(writeKey(row, writeIndex)) ?? Superseded.laterRow;
}
