/** Draws that the seed alone decides (mulberry32). */
export function seededRandom(seed) {
  let state = Math.imul(seed, 0x9e3779b1);
  const next = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(next() * (most - least + 1));
  return {
    next,
    between,
    chance: (probability) => next() < probability,
    pick: (items) => items[between(0, items.length - 1)],
    several: (least, most, make) => Array.from({ length: between(least, most) }, (_, at) => make(at)),
  };
}

/** The seeds from 1 to `count`, unless SEEDS names one (`17`) or a range (`1-10000`). */
export function seedsToRun(count) {
  const asked = process.env.SEEDS ?? `1-${count}`;
  const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(asked) ?? [];
  if (!(Number(first) <= Number(last))) throw new Error(`SEEDS is "${asked}"; write one seed or a range, as in 1-500`);
  return Array.from({ length: last - first + 1 }, (_, at) => Number(first) + at);
}
