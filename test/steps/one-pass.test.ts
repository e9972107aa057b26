import { expect, test } from 'vitest';
import { knows, load, people, town } from './support.ts';

test('bad rows, repeats and orphans are settled with no byte of a source read after the checks', async () => {
  const data = {
    'people.csv': people(
      'a,"Ann, ""A""",30',
      'b,"Bo ""B""",old',
      'a,"Ann, ""A""",030',
      'c,Cy,1',
      'c,Cy,2',
      'd,\tD\\,x',
    ),
    'knows.csv': knows('a,b,1', 'a,c,never'),
  };
  let isChecked = false;
  const lateReads = [];
  const onState = ({ phase }) => {
    isChecked ||= phase === 'resolve';
  };
  const onHost = ({ sources }) => {
    const read = sources.read.bind(sources);
    sources.read = async (key, ...rest) => {
      const bytes = await read(key, ...rest);
      if (isChecked && bytes.length > 0) lateReads.push(key);
      return bytes;
    };
  };
  const { report, rejected, read } = await load(await town(), data, { onState, onHost, id: 'job' });

  expect(lateReads).toEqual([]);
  expect(report).toMatchObject({
    rows: { written: 3, superseded: 2, rejected: 3 },
    supersededBecause: { equalRepeat: 1, laterRow: 1 },
    errors: { badEntries: 3, duplicateVertexIds: 2, orphanEdges: 1 },
  });
  expect(rejected.map(({ row }) => row)).toEqual(['b,"Bo ""B""",old', 'd,\tD\\,x', 'a,c,never']);
  expect(String(read(report.files[0].failData[0]))).toBe(people('b,"Bo ""B""",old', 'd,\tD\\,x'));
});
