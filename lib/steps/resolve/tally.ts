import { type IdGroups, NONE, withIdGrouper } from '../../convert/keys/id-groups.ts';
import { idTextAt } from '../../convert/keys/stored-key.ts';
import type { TaskContext } from '../../engine/context.ts';
import type { Results } from '../../engine/task.ts';
import type { MissingInRejectedRows, MissingVertex } from '../../report/report.ts';
import { orphanEndsOf, rejectedVerticesOf } from '../merge/exchanges.ts';
import { readSectionsOfAll } from '../merge/pieces.ts';
import type { RejectedVertex } from '../settle/rejected-vertices.ts';
import { jsonBytes, readPlan, writeSections } from '../shared/work-files.ts';
import { sumOfMissing } from './rejected-share.ts';
import { writeRankedList } from './resolved-file.ts';

/** Counts the orphans that name each missing vertex of one partition, and finds the rejected rows that have those. */
export async function tally(context: TaskContext<'tally'>): Promise<Results['tally']> {
  const { store, spec, outputKey } = context;
  const ends = await readSectionsOfAll(
    context,
    orphanEndsOf(spec.resolve, spec.chunks, spec.mergedEnds),
    spec.partition,
  );
  const rejectedIn = await rejectedPlaces(context);
  const shares: MissingInRejectedRows[] = [];
  const list = await withIdGrouper((group) => {
    function* buckets(): Generator<MissingVertex[]> {
      for (const [bucket, pieces] of ends.entries())
        yield countMentions(group(pieces.map(({ bytes }) => bytes)), rejectedIn(bucket), shares);
    }
    return writeRankedList(store, outputKey, buckets());
  });
  const share = sumOfMissing(shares);
  await writeSections(store, outputKey, [share ? jsonBytes(share) : Buffer.alloc(0), list]);
  return { output: outputKey };
}

/** Adds to `shares` each missing vertex that has a place among the rejected rows. */
function countMentions(
  ids: IdGroups,
  places: ReadonlyMap<string, MissingVertex['rejectedAt']>,
  shares: MissingInRejectedRows[],
): MissingVertex[] {
  const missing: MissingVertex[] = [];
  for (const first of ids.firsts()) {
    let count = 0;
    for (let mention = first; mention !== NONE; mention = ids.next(mention)) count++;
    const id = idTextAt(ids.bytes, ids.id(first));
    const rejectedAt = places.size > 0 ? places.get(id) : undefined;
    if (rejectedAt) shares.push({ vertices: 1, edgeEnds: count, example: { id, count, ...rejectedAt } });
    missing.push({ id, count, rejectedAt });
  }
  return missing;
}

/** For each bucket of the partition, the first rejected row of each id. */
async function rejectedPlaces(
  context: TaskContext<'tally'>,
): Promise<(bucket: number) => Map<string, MissingVertex['rejectedAt']>> {
  const { spec } = context;
  const { files } = await readPlan(context, spec.plan);
  const vertices = await readSectionsOfAll(
    context,
    rejectedVerticesOf(spec.settles, spec.mergedVertices),
    spec.partition,
  );
  return (bucket) => {
    const lastFirst = vertices[bucket].flatMap(({ bytes }): RejectedVertex[] => JSON.parse(bytes.toString())).reverse();
    return new Map(lastFirst.map(([id, file, line]) => [id, { file: files[file].name, line }]));
  };
}
