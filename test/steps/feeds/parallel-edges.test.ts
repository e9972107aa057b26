import { join } from 'node:path';
import { expect, test } from 'vitest';
import { effort } from '../../support/effort.ts';
import { feed } from './support.ts';

const SCHEMA = 'CREATE TAG n(); CREATE EDGE CALL(mins int); CREATE EDGE TEXT(mins int)';
const NODES = ':ID,:LABEL\na,n\nb,n\n';
const calls = (...mins) =>
  [':START_ID,:END_ID,:TYPE,mins:int', ...mins.map((each) => `a,b,CALL,${each}`), ''].join('\n');
const ranked = ({ graph }) => graph.edges.map(({ rank, props }) => `${props.mins}@${rank}`).sort();
const minutes = ({ graph }) => graph.edges.map(({ props }) => props.mins).sort();

const graphml = (mins) => `<graphml><key id="m" for="edge" attr.name="mins" attr.type="int"/><graph>
  <node id="a" labels=":n"/><node id="b" labels=":n"/>
  <edge id="e0" source="a" target="b" label="CALL"><data key="m">${mins}</data></edge></graph></graphml>`;
const apoc = (mins) => `_id,_labels,_start,_end,_type,mins\na,:n,,,,\nb,:n,,,,\n,,a,b,CALL,${mins}\n`;

const ROLLS = [
  ["neo4j-admin's CSV", 'keep', 'csv', calls, ['1', '2'], { mode: 'INSERT' }],
  ["neo4j-admin's CSV", 'last', 'csv', calls, ['2']],
  ["APOC's CSV", 'keep', 'csv', apoc, ['1', '2']],
  ['GraphML', 'keep', 'graphml', graphml, ['1', '2']],
];

test.each(ROLLS.slice(0, effort(2, ROLLS.length)))(
  'a roll of %s is refused until it is told to %s',
  async (_, parallelEdges, extension, day, expected, auto) => {
    const { put, run } = await feed({ loader: 'roll', sources: [{ path: 'in/*', auto }] }, SCHEMA);
    put('in/nodes.csv', NODES);
    put(`in/day1.${extension}`, day(1));
    const refused = await run();
    expect([refused.message, refused.keys]).toEqual([expect.stringContaining(`parallelEdges: ${parallelEdges}`), []]);
    await run({ settings: { parallelEdges } });
    put(`in/day2.${extension}`, day(2));
    expect(minutes(await run({ settings: { parallelEdges } }))).toEqual(expected);
  },
);

async function swapOfCalls(...mins) {
  const world = await feed({ loader: 'swap', sources: [{ path: 'in/*' }] }, SCHEMA);
  const load = (text, options) => {
    world.put('in/rels.csv', text);
    return world.run(options);
  };
  world.put('in/nodes.csv', NODES);
  await load(calls(...mins));
  return { ...world, load };
}

test("a swap spares a rejected parallel edge's old version, and moves none of its siblings", async () => {
  const { load } = await swapOfCalls(1, 2, 3, 4);
  const settings = { chunkSize: 30 };
  expect(ranked(await load(calls(1, 'x', 30), { settings }))).toEqual(['1@0', '2@1', '30@2']);
  expect(ranked(await load(`${calls('x', 20)}a,b,TEXT,x\na,b,CALL,x\n`))).toEqual(['1@0', '20@1', '30@2']);
  expect(ranked(await load(calls('1,extra', 21, 31)))).toEqual(['1@0', '21@1', '31@2']);
});

test('a swap refuses to repair a parallel edge, and its advice replaces the old version', async () => {
  const { load, put, run, folder } = await swapOfCalls(1, 2);
  await load(calls('x', 2));
  put('fixed/source-1/rels.csv', calls(10));
  const refused = await run({ repair: join(folder, 'fixed') });
  expect([refused.message, ranked(refused)]).toEqual([expect.stringContaining('Mend the rows'), ['1@0', '2@1']]);
  expect(ranked(await load(calls(10, 2)))).toEqual(['10@0', '2@1']);
});
