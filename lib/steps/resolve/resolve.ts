import { type ByWrite, type KeyBucket, withKeyBucket } from '../../convert/keys/key-bucket.ts';
import { writeKey } from '../../convert/keys/write-record.ts';
import { MAX_ROUNDS, VerdictFlag } from '../../convert/verdict.ts';
import { JobFailure, type TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import { isConditional, Op } from '../../mapping/op.ts';
import { RESOLVED } from '../merge/exchanges.ts';
import { orphanPolicyOf } from '../options.ts';
import type { Plan } from '../plan.ts';
import { readHeldWrites } from '../repair/judge.ts';
import { withGraph } from '../shared/connect.ts';
import { readPlan, readSection } from '../shared/work-files.ts';
import { findMissingEndpoints, type Vanishing } from './endpoints.ts';
import { Existence, type ExistenceQuestion } from './existence.ts';
import { partitionInput } from './partition-keys.ts';
import { resolvePlainInserts } from './plain-inserts.ts';
import { ResolveOutput } from './resolve-output.ts';
import { type Chain, chainsOf, type KeyPlan, planKey } from './rounds.ts';
import { readRefusals } from './verdicts.ts';

/** For one partition of keys: which writes to send and in which round, which to skip, and which vertices are missing. */
export async function resolve(context: TaskContext<'resolve'>): Promise<Results['resolve']> {
  const { spec, store } = context;
  const plan = await readPlan(context, spec.plan);
  const facts = spec.facts === undefined ? undefined : await readSection(store, spec.facts, RESOLVED.facts);
  const held = await readHeldWrites(context, spec.judged);
  const isEdge = spec.element === 'edge';
  const rejectOrphans = orphanPolicyOf(plan.import.settings) === 'reject';
  const input = await partitionInput(context, plan);
  return withKeyBucket(input, { isEdge, refusals: await refusalRounds(context), held }, (bucket) => {
    const output = new ResolveOutput(isEdge, facts === undefined, input.chunks, plan);
    return withGraph(context, plan.import, {}, async (graph) => {
      const existence = new Existence(plan, graph, facts);
      for (let at = 0; at < spec.partition.to - spec.partition.from; at++) {
        bucket.fill(at);
        const groups = resolvePlainInserts(bucket, rejectOrphans, output);
        const vanishing = await resolveGroups(bucket, groups, plan, existence, output);
        for (const group of groups) output.repeats?.add(bucket, group);
        if (!isEdge) await findMissingEndpoints(bucket, vanishing, existence, output.missingByChunk);
      }
      return output.write(store, context.outputKey, existence.facts, context.state().limits);
    });
  });
}

async function refusalRounds({ ledger, store, spec }: TaskContext<'resolve'>): Promise<ByWrite<number>> {
  const byChunk = new Map<number, Map<number, number>>();
  for (const { name, round } of spec.loads) {
    for (const task of await ledger.tasksOf<'load'>(name)) {
      for (const { row, writeIndex } of await readRefusals(store, task.result)) {
        const rounds = byChunk.get(task.spec.index) ?? new Map<number, number>();
        byChunk.set(task.spec.index, rounds.set(writeKey(row, writeIndex), round));
      }
    }
  }
  return byChunk;
}

/** Returns the keys that the job may leave with no tag. */
async function resolveGroups(
  bucket: KeyBucket,
  groups: readonly number[][],
  plan: Plan,
  existence: Existence,
  output: ResolveOutput,
): Promise<Vanishing> {
  const rejectOrphans = orphanPolicyOf(plan.import.settings) === 'reject';
  const note = (group: readonly number[], chains: readonly Chain[]): void => {
    for (const write of group) output.addVerdict(bucket, write, bucket.verdicts[write]);
    for (const { element, writes } of chains) {
      let count = 1;
      for (const write of writes) if (bucket.verdicts[write] & VerdictFlag.duplicate) count++;
      if (count > 1) output.addDuplicate(bucket, group[0], element, count);
    }
  };
  const involved: { key: number; group: number[]; chains: Chain[] }[] = [];
  const vanishing: Vanishing = new Map();
  for (const all of groups) {
    const group = all.filter((write) => bucket.heldAs(write) === undefined);
    for (const write of all)
      if (bucket.heldAs(write) !== undefined) output.addVerdict(bucket, write, bucket.verdicts[write]);
    if (group.length === 0) vanishing.set(all[0], []);
    else involved.push({ key: all[0], group, chains: chainsOf(bucket, group) });
  }

  const needsFact = ({ writes }: Chain): boolean => writes.some((write) => isConditional(bucket.op(write)));
  const questions = involved.flatMap(({ key, chains }) =>
    chains.filter(needsFact).map(
      ({ element, writes }): ExistenceQuestion => ({
        key: bucket.literal(key),
        element,
        hopedFor: bucket.op(writes[0]) !== Op.createOnly,
      }),
    ),
  );
  const answers = await existence.ofKeys(questions);

  let answer = 0;
  for (const { key, group, chains } of involved) {
    const stored = chains.map((chain) => needsFact(chain) && answers[answer++] === 1);
    const keyPlan = planKey(bucket, group, chains, stored, rejectOrphans);
    if (keyPlan.rounds > MAX_ROUNDS) throw tooManyRounds(bucket.literal(key));
    note(group, chains);
    if (!keyPlan.exists.includes(true)) vanishing.set(key, lostTags(keyPlan, chains, plan));
  }
  return vanishing;
}

function lostTags({ deletesVertex, exists }: KeyPlan, chains: readonly Chain[], plan: Plan): string[] | 'all' {
  if (deletesVertex) return 'all';
  return chains.filter((_, at) => exists[at] === false).map(({ element }) => plan.schema.elements[element].name);
}

function tooManyRounds(key: Buffer): JobFailure {
  return new JobFailure(
    `the rows of the key ${key.toString().slice(0, 200)} need more than ${MAX_ROUNDS} rounds of writes; fix those ` +
      'that rejected.jsonl lists, or split the job',
  );
}
