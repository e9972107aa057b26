import { expect, test } from 'vitest';
import { ConvertedValues } from '../../lib/convert/converted-values.ts';

/** `floats` has a letter for each value: `f` for a float. */
function hashesOf(text, floats) {
  const values = new ConvertedValues();
  values.reset(Buffer.from(`before${text}"after`), 'before'.length);
  return [...floats].map((type) => {
    values.hashNext(type === 'f');
    return values.halves.join();
  });
}

test("a write's values hash alike in an insert and in a merge, whatever the key and the strings hold", () => {
  const literals = ['"a,\\"):(\\\\"', 'duration({days:1,seconds:2})', '[1,"]",3]', 'NULL', '7'];
  const alone = literals.flatMap((literal) => hashesOf(`1:(${literal}),`, '-'));
  expect(new Set(alone).size).toBe(literals.length);
  expect(hashesOf(`"x:("->"\\","@3:(${literals.join()}),`, '-----')).toEqual(alone);
  expect(hashesOf(`"k"\x01${literals.join('\x01')},`, '-----')).toEqual(alone);
});

test('floats hash by their number, and text by its bytes', () => {
  const [short, ...others] = hashesOf('1:(1.5,1.50,15.0e-1,1.50000000000000000001,1.05),', 'fffff');
  expect(others.map((hash) => hash === short)).toEqual([true, true, true, false]);
  expect(new Set(hashesOf('1:("1.5","1.50"),', '--')).size).toBe(2);
});
