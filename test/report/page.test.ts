import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { summaryOf } from '../../lib/cli/summary.ts';
import { renderPage as renderAt } from '../../lib/report/page/page.ts';
import { textOf } from './page-text.ts';
import { knows, lines, load, people } from './support.ts';

const sources = [people('*.csv', { withHeader: true }), knows('knows.txt')];
const files = {
  'a.csv': 'id,name,age\np1,Ann,30\np1,Anne,31\np2,Bo,40\n',
  'b.csv': 'id,name,age\np3,Cy,old\np4,Di\np5,Ed,50\n',
  'knows.txt': 'p1,p2\np1,ghost\np2,ghost\n',
};

const renderPage = (report, outFolder = '/out') => renderAt(report, { host: 'machine', outFolder });
const pageOf = ({ read }) => read('report.html').toString();
const tagsOf = (page) => new Set(page.match(/<[a-z][a-z0-9]*/gi));

test('shows outcomes, faults with their cell, duplicates, missing vertices and what to do', async () => {
  const result = await load(sources, files, { settings: { verifyPercent: 100 } });
  const page = pageOf(result);
  const text = textOf(page);
  expect(text).toContain('Succeeded with rejects 6 rows written, and 2 rows rejected.');
  expect(text).toContain('rows read 9 written 6 superseded 1 rejected 2');
  expect(text).toContain('bad entries 2 duplicate vertex ids 1 orphan edges, not rejected 2');
  expect(text).toContain('Files b.csv 1 written · 2 rejected knows.txt 3 written · 2 orphans a.csv');
  expect(text).toContain('person tag, INSERT, source 1 3 written · 1 superseded · 2 rejected · 1 duplicate id');
  expect(text).toContain('id tag rows p1 person 2');
  expect(text).toContain('id edges ghost 2');
  expect(text).toContain('6 writes were read back from the graph. All match');
  expect(text).toContain(`run the same import with --repair ${result.out}`);
  expect(text).not.toMatch(/bucket|_repair|--stack|DIR/);
  expect(text).toContain('written per second');
  expect(page).toContain('<dt>age</dt><dd><mark>old</mark>');
  expect(page).toContain('<dt>age</dt><dd><mark><em>missing</em></mark>');
  expect(page).toContain('<rect class="rejected" x="33.33%" width="66.67%"');
});

test.each([
  [{ maxBadEntries: 1 }, ['stopped before it wrote a row', 'not sent 6', '2 over the budget of 1']],
  [{ dryRun: true }, ['Nothing was written. A real run would write 6 rows and reject 2 rows.', 'to write 6']],
])('offers no repair of a job that wrote nothing: %j', async (settings, phrases) => {
  const text = textOf(pageOf(await load(sources, files, { settings })));
  for (const phrase of phrases) expect(text).toContain(phrase);
  expect(text).not.toContain('--repair');
});

test('counts rows that are expired on arrival, in report.json, the summary and the page', async () => {
  const schema = `CREATE SPACE s(vid_type=FIXED_STRING(16)); USE s;
    CREATE TAG person(seen timestamp) TTL_DURATION = 60, TTL_COL = "seen";`;
  const rows = { 'a.csv': 'p1,2001-01-01T00:00:00Z\np2,2200-01-01T00:00:00Z\np3,1000\np4,never\n' };
  const result = await load([people('a.csv', {}, ['seen'])], rows, { schema, settings: { chunkSize: 1 } });
  expect(result.report).toMatchObject({ expiredOnArrival: 2, rows: { written: 3, rejected: 1 } });
  expect(summaryOf(result.report, 'out')).toContain('2 writes expired on arrival');
  expect(textOf(pageOf(result))).toContain('2 writes expired on arrival');
});

test('says why a job failed before it read a row', async () => {
  const text = textOf(pageOf(await load([people('a.csv', { withHeader: true }, ['height'])], files)));
  expect(text).toMatch(/Failed The job stopped before it wrote a row\..*height/);
});

test('warns of unconfirmed rows, owed hooks and mismatches', async () => {
  const { report } = await load(sources, files);
  const text = textOf(
    renderPage({
      ...report,
      status: 'cancelled',
      rows: { ...report.rows, written: 2, unconfirmed: 4 },
      owedHooks: ['after hook 1, statement 2'],
      verification: { checked: 2, mismatched: 1, examples: [{ file: 'a.csv', line: 3, reason: 'age differs' }] },
    }),
  );
  expect(text).toContain('4 unconfirmed rows may or may not be in the graph');
  expect(text).toContain('graphdrop resume');
  expect(text).toMatch(/Hooks still owed .* after hook 1, statement 2/);
  expect(text).toContain('1 differs from its row. a.csv:3 age differs');
});

test("users' text stays text wherever it stands, and the policy admits only the page's own style", async () => {
  const { report } = await load(sources, { ...files, 'c.csv': 'id,name,age\nghost,Gil,old\n' });
  expect(report.missingInRejectedRows.vertices).toBe(1);
  const full = {
    ...report,
    createdSchema: ['s'],
    typeNotes: ['t'],
    files: report.files.map((file) => ({ ...file, reading: ['r'] })),
    message: 'm',
    warnings: ['w'],
    likelyCauses: ['c'],
    owedHooks: ['h'],
  };
  const hostile = `"'></title><script>alert(1)</script><img src=x>&lt;\u202e`;
  const poisoned = JSON.parse(JSON.stringify(full), (key, value) =>
    typeof value === 'string' && !['status', 'orphanPolicy'].includes(key) ? hostile : value,
  );
  const page = renderPage(poisoned, hostile);
  expect(tagsOf(page)).toEqual(tagsOf(renderPage(full)));
  expect(page.match(/<\/title>/g)).toHaveLength(1);
  expect(page).not.toMatch(/\u202e|\s(style|href)="/);
  expect(textOf(page)).toContain(`"'></title><script>alert(1)</script><img src=x>&lt;\\u202e`);
  const hash = createHash('sha256')
    .update(page.match(/<style>(.*)<\/style>/s)[1])
    .digest('base64');
  expect(page).toContain(
    `content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-${hash}'"`,
  );
});

test('stays small with 10,000 files and millions of errors, and puts the worst file first', async () => {
  const { report } = await load(sources, files);
  const many = (item) => Array.from({ length: 10_000 }, (_, at) => item(at));
  const rows = (rejected) => ({ ...report.files[0].rows, read: 1e6, written: 1e6 - rejected, superseded: 0, rejected });
  const page = renderPage({
    ...report,
    message: lines(10_000, () => 'x'.repeat(2000)),
    files: many((at) => ({
      ...report.files[0],
      file: `part-${at}.csv`,
      reading: [`Note ${at}.`],
      rows: rows(at === 7777 ? 900_000 : 500),
    })),
    mappings: many(() => report.mappings[0]),
    faults: many(() => ({ ...report.faults[0], count: 5e6 })),
    warnings: many((at) => `warning ${at}`),
  });
  expect(Buffer.byteLength(page)).toBeLessThan(70_000);
  expect(textOf(page)).toContain('Files part-7777.csv 100,000 written · 900,000 rejected');
  expect(textOf(page)).toContain('9,970 more files, with 4,985,000 rejected rows, are in report.json');
});
