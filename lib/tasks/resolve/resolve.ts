import pMap from 'p-map';
import { orphanPolicyOf } from '../../job/options.ts';
import type { Plan } from '../../job/plan.ts';
import { type Chain, chainsOf, type KeyPlan, MAX_PASSES, planKey } from '../../job/rounds.ts';
import type { Results } from '../../job/task.ts';
import { Fate, VerdictFlag } from '../../job/verdict.ts';
import { isConditional, Op } from '../../mapping/op.ts';
import { idText } from '../../nebula/literals.ts';
import { type BucketKeys, readKeys } from '../checked-file.ts';
import { withGraph } from '../connect.ts';
import { JobFailure, type TaskContext } from '../context.ts';
import { maskSizes, writeKey } from '../keys/write-record.ts';
import { readRefusals } from '../verdicts.ts';
import { IO_CONCURRENCY, readPlan, readSection } from '../work-files.ts';
import { Bucket, type RefusalRounds } from './bucket.ts';
import { findMissingEndpoints, type Vanishing } from './endpoints.ts';
import { Existence, type ExistenceQuestion } from './existence.ts';
import { Findings } from './findings.ts';
import { RESOLVED } from './resolved-file.ts';

/** For one partition of keys: which writes to send and in which round, which to skip, and which vertices are missing. */
export async function resolve(context: TaskContext<'resolve'>): Promise<Results['resolve']> {
  const { spec, store } = context;
  const plan = await readPlan(context, spec.plan);
  const chunks = await readPartition(context, plan);
  const facts = spec.facts === undefined ? undefined : await readSection(store, spec.facts, RESOLVED.facts);
  const bucket = new Bucket(maskSizes(plan.schema), await refusalRounds(context));
  const findings = new Findings(spec.element === 'edge', chunks.length, plan.buckets);

  return withGraph(context, plan.import, {}, async (graph) => {
    const existence = new Existence(plan, graph, facts);
    for (let at = 0; at < spec.partition.to - spec.partition.from; at++) {
      bucket.fill(chunks.map((buckets) => buckets[at].writes));
      const vanishing = await resolveBucket(bucket, plan, existence, findings);
      if (spec.element === 'edge') continue;
      const endpoints = chunks.map((buckets) => buckets[at].endpoints);
      await findMissingEndpoints(bucket, endpoints, vanishing, existence, findings.missingByChunk);
    }
    return findings.write(store, context.outputKey, existence.facts);
  });
}

/** Each chunk's keys, for each bucket of the partition. */
async function readPartition({ ledger, store, spec }: TaskContext<'resolve'>, plan: Plan): Promise<BucketKeys[][]> {
  const checks = await ledger.resultsOf<'check'>(spec.checks);
  const marks = spec.marks === undefined ? [] : await ledger.tasksOf<'mark'>(spec.marks);
  const marked = new Map(marks.map((task) => [task.spec.index, task.result?.output]));
  const none = new Int32Array(0);
  const empty: BucketKeys[] = Array(spec.partition.to - spec.partition.from).fill({ writes: none, endpoints: none });
  return pMap(
    checks,
    ({ output, keyBytes }, chunk) =>
      keyBytes[spec.element] === 0
        ? empty
        : readKeys(store, marked.get(chunk) ?? output, spec.element, spec.partition, plan.buckets),
    { concurrency: IO_CONCURRENCY },
  );
}

async function refusalRounds({ ledger, store, spec }: TaskContext<'resolve'>): Promise<RefusalRounds> {
  const byChunk = new Map<number, Map<number, number>>();
  for (const { name, round } of spec.loads) {
    for (const task of await ledger.tasksOf<'load'>(name)) {
      for (const { row, slot } of await readRefusals(store, task.result)) {
        const rounds = byChunk.get(task.spec.index) ?? new Map<number, number>();
        byChunk.set(task.spec.index, rounds.set(writeKey(row, slot), round));
      }
    }
  }
  return byChunk;
}

/** Returns the keys that the job may leave with no tag. */
async function resolveBucket(bucket: Bucket, plan: Plan, existence: Existence, findings: Findings): Promise<Vanishing> {
  const rejectOrphans = orphanPolicyOf(plan.import.settings) === 'reject';
  const involved = settleLoneInserts(bucket, rejectOrphans, findings).map((key) => {
    const group = bucket.group(key);
    return { key, group, chains: chainsOf(bucket, group) };
  });

  const needsFact = ({ writes }: Chain): boolean => writes.some((write) => isConditional(bucket.op(write)));
  const questions = involved.flatMap(({ key, chains }) =>
    chains.filter(needsFact).map(
      ({ element, writes }): ExistenceQuestion => ({
        key: bucket.keys.bytesOf(key),
        element,
        hopedFor: bucket.op(writes[0]) !== Op.createOnly,
      }),
    ),
  );
  const answers = await existence.ofKeys(questions);

  const vanishing: Vanishing = new Map();
  let answer = 0;
  for (const { key, group, chains } of involved) {
    const stored = chains.map((chain) => needsFact(chain) && answers[answer++] === 1);
    const keyPlan = planKey(bucket, group, chains, stored, rejectOrphans);
    if (keyPlan.passes > MAX_PASSES) throw tooManyPasses(bucket.keys.bytesOf(key));
    for (const write of group) findings.addVerdict(bucket, key, write);
    for (const { element, writes } of chains) {
      const repeats = writes.filter((write) => bucket.verdicts[write] & VerdictFlag.duplicate).length;
      if (repeats === 0) continue;
      const id = idText(bucket.keys.bytesOf(key));
      findings.duplicates.push({ id, tag: plan.schema.elements[element].name, count: repeats + 1 });
    }
    if (!keyPlan.exists.includes(true)) vanishing.set(key, lostTags(keyPlan, chains, plan));
  }
  return vanishing;
}

/** A key with one plain insert needs no planning. Returns the other keys. */
function settleLoneInserts(bucket: Bucket, rejectOrphans: boolean, findings: Findings): number[] {
  const others: number[] = [];
  for (let key = 0; key < bucket.keyCount; key++) {
    const write = bucket.loneInsert(key);
    if (write < 0) others.push(key);
    else if (bucket.orphanFlags(write) !== 0) {
      bucket.verdicts[write] = (rejectOrphans ? Fate.orphan : Fate.send) | bucket.orphanFlags(write);
      findings.addVerdict(bucket, key, write);
    }
  }
  return others;
}

function lostTags({ deletesVertex, exists }: KeyPlan, chains: readonly Chain[], plan: Plan): string[] | 'all' {
  if (deletesVertex) return 'all';
  return chains.filter((_, at) => exists[at] === false).map(({ element }) => plan.schema.elements[element].name);
}

function tooManyPasses(key: Buffer): JobFailure {
  return new JobFailure(
    `the server refused ${MAX_PASSES} rows in turn for the key ${key.toString().slice(0, 200)}, each of which had ` +
      'superseded an earlier one; see rejected.jsonl for why, fix the rows and run the job again',
  );
}
