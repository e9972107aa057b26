import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { openZip } from '../../lib/formats/archive/zip.ts';
import { openWorkbook } from '../../lib/formats/workbook/workbook.ts';
import { serve } from '../sources/support.ts';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { workbookOf, zipOf } from './containers.ts';
import { loadFile } from './support.ts';

const fixture = (name) => readFileSync(new URL(`fixtures/${name}.xlsx`, import.meta.url));
const HEADER = ['id', 'name', 'age'];
const ANN = [HEADER, [1, 'Ann', 31]];

/** The first sheet, as it is staged. */
async function textOf(bytes) {
  const members = await openZip({ size: bytes.length, read: async (start, end) => bytes.subarray(start, end) });
  const [sheet] = await openWorkbook(members);
  let text = '';
  for await (const piece of sheet.read({ delimiter: ',', decimal: '.', note() {} })) text += piece;
  return text;
}

async function loadByItself(files, source) {
  const config = { manager: { spaceName: 's' }, sources: [source] };
  const options = { files: { 'import.yaml': config, ...files }, settings: { createSchema: true } };
  return runJob(await sandboxWith('CREATE SPACE s(partition_num=3, vid_type=INT64);'), options);
}

describe('a workbook that another program wrote', () => {
  const csv = `id,name,team,zip,born,seen,wakes,share,active
1,Zoë Lee,Red,00501,1900-02-28,2024-03-31T02:30:15,06:45:00,0.125,true
2,"two
lines, ""quoted"" \\N _x0041_",Red,90210,2024-02-29,2024-01-01T00:00:00,00:00:00,1.234,false
4111111111111111, <&> ,Blue,00007,1904-01-02,,,,
`;
  let clean;

  it.each(['openpyxl', 'openpyxl-1904', 'xlsxwriter', 'xlsxwriter-inline'])(
    'gives the graph of a clean CSV: %s',
    async (name) => {
      clean ??= await loadByItself({ 'Person.csv': csv }, { path: 'Person.csv' });
      const { report, graph } = await loadByItself({ 'book.xlsx': fixture(name) }, { path: 'book.xlsx' });
      expect(report).toMatchObject({ status: 'succeeded', rows: { read: 3, written: 3 } });
      expect(report.createdSchema.join()).toMatch(/`Person`.*`zip` string, `born` date, `seen` datetime/);
      expect(graph).toEqual(clean.graph);
      expect(report.files).toMatchObject([{ file: 'book.xlsx/Person', titleLines: [1] }]);
      expect(report.warnings.join()).toContain('book.xlsx/Lists (hidden)');
    },
  );
});

describe('a cell', () => {
  it.each([
    [[45351, 14], '2024-02-29'],
    [[45351.5, 14], '2024-02-29T12:00:00'],
    [[45351.999999999993, 22], '2024-03-01T00:00:00'],
    [[45351.25, 'h:mm'], '2024-02-29T06:00:00'],
    [[45351, 31], '2024-02-29'],
    [[45351, '[$-F800]dddd\\,\\ mmmm\\ dd'], '2024-02-29'],
    [[1, 14], '1900-01-01'],
    [[60, 14], '1900-02-29'],
    [[61, 14], '1900-03-01'],
    [[0, 14], '00:00:00'],
    [[0.500001, 47], '12:00:00.086'],
    [[1.5, '[h]:mm'], 'PT129600S'],
    [[3, '0.0 "days"'], '3'],
    [[0.5, '0%'], '0.5'],
    [[1234.567, '#,##0.00 [$€-407]'], '1234.567'],
    [[501, '000\\-00\\-0000'], '000-00-0501'],
    [[1.5, '000'], '1.5'],
    [['0.10000000000000001', 0], '0.1'],
    [['1.23456789012345E+14', 11], '123456789012345'],
    [[4111111111111110, 1], '4.11111111111111E+15'],
    [['1.2345678901234501E+18', 0], '1.23456789012345E+18'],
    [{ xml: 't="d"><v>2024-02-29</v>' }, '2024-02-29'],
    [{ xml: 't="str"><f>A1</f><v>a_x000D_b</v>' }, '"a\\rb"'],
    [{ xml: 't="str"><f>""</f><v></v>' }, undefined],
    [{ xml: 't="e"><f>1/0</f><v>#DIV/0!</v>' }, '#DIV/0!'],
    [{ xml: 't="inlineStr"><v>1.0</v><is><t>1.</t></is>' }, '1.'],
    [{ xml: 't="s"><v>1</v>' }, '東京'],
  ])('%j is %s', async (cell, text) => {
    const strings = '<si><t/></si><si><r><t>東</t></r>\n<r><t>京</t></r><rPh><t>とうきょう</t></rPh></si>';
    expect(await textOf(workbookOf({ a: [[cell]] }, { strings }))).toBe(text ? `${text}\n` : '');
  });

  it('counts days from 1904 where the workbook says so', async () => {
    const book = workbookOf({ a: [[[0, 14]], [[43889, 14]]] }, { settings: '<workbookPr date1904="true"/>' });
    expect(await textOf(book)).toBe('1904-01-01\n2024-02-29\n');
  });

  it('keeps 16 digits in a column that shows them to be whole', async () => {
    const rows = [4111111111111110, 4111111111111111, 2 ** 53].map((id) => [id]);
    expect(await textOf(workbookOf({ a: rows }))).toBe('4111111111111110\n4111111111111111\n9.007199254740992E+15\n');
  });

  it('gives its value to the filled rows that it is merged down, and to no other column', async () => {
    const after = '<mergeCells><mergeCell ref="A1:B3"/></mergeCells>';
    const rows = [['x', null, 1], [], [null, null, 3], [null, null, 4]];
    expect(await textOf(workbookOf({ a: { rows, after } }))).toBe('x,,1\n\nx,,3\n,,4\n');
  });
});

describe('a bad row of a sheet', () => {
  it.each([{}, { csv: { delimiter: ';', decimal: ',' } }])(
    'has its row number, and is repaired: %j',
    async (source) => {
      const odd = 'a\\n,;"b"\nc';
      const rows = [['Staff'], [], [...HEADER, 'share'], [1, odd, 31], [2, odd, { xml: 't="e"><v>#REF!</v>' }, 1.234]];
      const props = 'name string, age int, share double';
      const job = await loadFile('book.xlsx', workbookOf({ 'Q1.2024': rows }), { props, source });
      expect(job.rejected).toMatchObject([{ file: 'book.xlsx/Q1.2024', line: 5, columnName: 'age' }]);
      expect(job.report.files[0].reading.join()).toContain('#REF! in C5');
      const [key] = job.report.files[0].failData;
      expect(key).toBe('fail/source-1/book.xlsx/Q1.2024.csv');
      const fail = job.read(key).toString();
      expect(fail).toContain('"a\\n,;""b""\nc"');
      writeFileSync(join(job.out, key), fail.replace('#REF!', '77'));
      const { report, people } = await job.repair();
      expect(report.rows).toMatchObject({ read: 1, written: 1 });
      expect(people).toEqual({ 1: { name: odd, age: '31', share: null }, 2: { name: odd, age: '77', share: 1.234 } });
    },
  );

  it('is an id that Excel has cut to 15 digits', async () => {
    const { rejected, people } = await loadFile('b.xlsx', workbookOf({ a: [...ANN, [4111111111111110, 'Bo', 1]] }));
    expect(Object.keys(people)).toEqual(['1']);
    expect(rejected).toMatchObject([{ line: 3, reason: expect.stringMatching(/digits/) }]);
  });
});

describe('the sheets that a source reads', () => {
  const sheets = { May: ANN, April: [HEADER, [1, 'Al', 32]], Old: { rows: [HEADER, [9, 'Zed', 9]], state: 'hidden' } };

  it.each([
    ['may', { 1: 'Ann' }],
    ['*', { 1: 'Al' }],
    ['Old', { 9: 'Zed' }],
  ])('are those that match %s, in the order of their tabs', async (sheet, names) => {
    const { people } = await loadFile('b.xlsx', workbookOf(sheets), { source: { sheet } });
    expect(Object.entries(people).map(([id, { name }]) => [id, name])).toEqual(Object.entries(names));
  });

  it.each([{}, { tags: undefined }])('leave out one that is only notes: %j', async (source) => {
    const book = workbookOf({ About: [['Notes'], ['Ask Bo for the rest.']], person: ANN });
    const { report } = await loadFile('b.xlsx', book, { source });
    expect(report).toMatchObject({ status: 'succeeded', rows: { written: 1 } });
    expect(report.warnings.join()).toContain('not data: b.xlsx/About;');
  });

  it('name their tags, unless nobody has named them', async () => {
    const files = {
      'd/staff.xlsx': workbookOf({ Sheet1: ANN }),
      'd/all.zip': zipOf({ 'b.xlsx': workbookOf({ guest: [HEADER, [2, 'Bo', 3]], README: [['Hello']] }) }),
    };
    const { graph, report } = await loadByItself(files, { path: 'd/*' });
    expect(report.files.map(({ file }) => file)).toEqual(['d/all.zip/b.xlsx/guest', 'd/staff.xlsx/Sheet1']);
    expect(graph.vertices.map(({ tag }) => tag).sort()).toEqual(['guest', 'staff']);
  });

  it('come from a URL that has no extension', async () => {
    const { url } = await serve((_, response) => response.end(workbookOf({ a: ANN })));
    const { report } = await loadFile('unused', '', { source: { path: `${url}/export` } });
    expect(report.files).toMatchObject([{ file: `${url}/export.xlsx/a`, rows: { written: 1 } }]);
  });

  const formula = (xml) => ({ a: [HEADER, [1, 'Ann', { xml: `><f>1+1</f>${xml}` }]] });
  it.each([
    ['several sheets', workbookOf(sheets), {}, /several sheets: "May", "April", "Old".*key sheet/],
    ['a misspelt sheet', workbookOf(sheets), { sheet: 'June' }, /no sheet "June", only "May"/],
    ['no value', workbookOf({ a: [] }), {}, /no sheet that is read has a value/],
    [
      'a table with no ids',
      workbookOf({ a: ANN, n: [['a', 'b']] }),
      { tags: undefined },
      /b.xlsx\/n: no header.*hide it/,
    ],
    ['a formula with no value', workbookOf(formula('<v/>')), {}, /sheet "a": the formula in C2 was never calculated/],
    [
      'a stand-in',
      workbookOf(formula('<v>0</v>'), { settings: '<calcPr fullCalcOnLoad="1"/>' }),
      {},
      /C2.* has 0 in place/,
    ],
    ['two marks in text', workbookOf({ a: [['1.234'], ['12,5']] }), {}, /"1.234" in A1 is stored as text.*csv.decimal/],
    ['a lost text', workbookOf({ a: [[{ xml: 't="s"><v>0</v>' }]] }), {}, /damaged \(A1 refers to a text/],
    [
      'cut XML',
      workbookOf({ a: ANN }, { parts: { 'xl/0.xml': '<worksheet><sheetData>' } }),
      {},
      /damaged.*unclosed tag/,
    ],
    ['a cut file', workbookOf({ a: ANN }).subarray(0, -9), {}, /cut short/],
    ['an .xls', Buffer.from('d0cf11e0a1b11ae1', 'hex'), {}, /\.xls\).*save it as \.xlsx/],
    ['an .ods', zipOf({ mimetype: '', 'content.xml': '' }), {}, /OpenDocument.*\.xlsx/],
    ['a .docx', workbookOf({}, { parts: { 'xl/workbook.xml': '<document/>' } }), {}, /no workbook/],
  ])('are refused for %s', async (_, content, source, message) => {
    const { report, people } = await loadFile('b.xlsx', content, { source });
    expect(report.message).toMatch(message);
    expect(people).toEqual({});
  });
});
