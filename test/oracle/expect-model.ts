import { expect } from 'vitest';
import { sortedGraph } from '../support/graphs.ts';
import { writeRequests } from '../support/jobs.ts';
import { parseJsonLines } from '../support/json-lines.ts';
import { rowText, SPACE } from './job-files.ts';
import { graphOf, predict } from './model.ts';
import { COLUMNS } from './random-job.ts';

const counted = ({ rows, errors }) => ({ rows, errors });

/** The model cannot know the ranks that are made of values, only how many edges they tell apart. */
function withoutMadeRanks({ vertices, edges }) {
  const described = edges.map(({ type, src, dst, rank, props: { s, t, n } }) =>
    JSON.stringify([type, src, dst, ['0', '1'].includes(rank) ? rank : 'made', s, t, n]),
  );
  return { ...sortedGraph({ vertices, edges: [] }), edges: described.sort() };
}

function expectStop(job, { lostEdges, refusedIds }, sandbox, { status, message }) {
  expect(status).toBe('failed');
  expect(Number(/^(\d+) rows? would be lost/m.exec(message)?.[1] ?? 0), message).toBe(lostEdges);
  expect(Number(/^(\d+) integer id/m.exec(message)?.[1] ?? 0), message).toBe(refusedIds);
  expect(writeRequests(sandbox)).toEqual([]);
  expect(sortedGraph(sandbox.dump()[SPACE])).toEqual(sortedGraph(graphOf(job.stored)));
}

function expectReasons(model, { rows, supersededBecause }) {
  expect(Object.values(supersededBecause).reduce((sum, count) => sum + count)).toBe(rows.superseded);
  // Reasons are found before the server has refused anything.
  if (model.mostRefusalsOfOneKey > 0) return;
  const expected = { equalRepeat: 0, laterRow: 0, olderVersion: 0, laterJob: 0, nothingToSet: 0 };
  for (const { outcome, reason } of model.rows) if (outcome === 'superseded') expected[reason]++;
  expect(supersededBecause).toEqual(expected);
}

/** Holds a finished job to the model. `read` gives one of the job's output files. */
export function expectModel(job, sandbox, read) {
  const model = predict(job);
  const report = JSON.parse(read('report.json'));
  expect(report.sharedIds, report.message).toBe(model.sharedIds);
  if (model.lostEdges + model.refusedIds > 0) return expectStop(job, model, sandbox, report);
  const rejected = model.rows.filter(({ outcome }) => outcome === 'rejected');
  const joined = (paths) => paths.map((path) => read(path).toString()).join('');

  expect(report.status, report.message).toBe(rejected.length > 0 ? 'succeeded-with-rejects' : 'succeeded');
  expect(withoutMadeRanks(sandbox.dump()[SPACE])).toEqual(withoutMadeRanks(model.graph));
  expect([sandbox.halfEdges(), sandbox.staleEntries()]).toEqual([[], []]);
  expect(report.verification?.mismatched ?? 0).toBe(0);

  const listed = parseJsonLines(joined(report.outputs.rejected));
  expect(listed.map(({ file, line, kind }) => `${file}:${line} ${kind}`)).toEqual(
    rejected.map(
      ({ file, line, isRejectedOrphan }) => `${file}:${line} ${isRejectedOrphan ? 'orphan-edge' : 'bad-entry'}`,
    ),
  );

  const isLoaded = ({ kind }) => kind === (job.only ?? kind);
  const mappings = job.sources.flatMap((source) => source.mappings).filter(isLoaded);
  expect(report.mappings.map(counted)).toEqual(mappings.map(model.countsOfMapping));
  expect(counted(report)).toEqual(model.counts);
  expectReasons(model, report);

  const sources = job.sources.filter((source) => source.mappings.some(isLoaded));
  expect(report.files).toHaveLength(sources.flatMap(({ files }) => files).length);
  for (const { withHeader, files } of sources) {
    for (const { name, lineEnd } of files) {
      const entry = report.files.find(({ file }) => file === name);
      expect(counted(entry), name).toEqual(model.countsOfFile(name));
      const failed = rejected.filter(({ file }) => file === name).map(rowText);
      const lines = failed.length > 0 && withHeader ? [COLUMNS.join(','), ...failed] : failed;
      if (entry.failData.length <= 1) expect(joined(entry.failData).trimEnd(), name).toBe(lines.join(lineEnd));
    }
  }

  const requests = sandbox.requests.join('\n');
  const neverSent = model.rows.filter(({ isSent }) => job.dryRun || !isSent);
  expect(neverSent.filter(({ serial }) => requests.includes(`<${serial}>`))).toEqual([]);
}
