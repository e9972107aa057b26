import type { Position } from '../../nebula/value-types.ts';

// The server joins points by great circles. Cases too near to call in doubles are left for it to judge.

type Vector = readonly [number, number, number];

interface Side {
  readonly from: Vector;
  readonly to: Vector;
  /** The corners of a box around the arc. */
  readonly low: number[];
  readonly high: number[];
}

const ROUNDING = 1e-15;
/** Bounds the time that one cell can take. */
const MAX_COMPARISONS = 20_000_000;

function toVector([longitude, latitude]: Position): Vector {
  const [lambda, phi] = [(longitude * Math.PI) / 180, (latitude * Math.PI) / 180];
  return [Math.cos(phi) * Math.cos(lambda), Math.cos(phi) * Math.sin(lambda), Math.sin(phi)];
}

export function areOpposite(a: Position, b: Position): boolean {
  return a[1] === -b[1] && (Math.abs(a[1]) === 90 || Math.abs(a[0] - b[0]) === 180);
}

/** Which side of the great circle from `a` to `b` holds `c`: 1, -1, or 0 if too near to call. */
function turn(a: Vector, b: Vector, c: Vector): number {
  const u = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
  const v = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
  const volume =
    a[0] * (u[1] * v[2] - u[2] * v[1]) + a[1] * (u[2] * v[0] - u[0] * v[2]) + a[2] * (u[0] * v[1] - u[1] * v[0]);
  return Math.abs(volume) <= ROUNDING * (Math.hypot(...u) + Math.hypot(...v)) ? 0 : Math.sign(volume);
}

function sidesCross({ from: a, to: b }: Side, { from: c, to: d }: Side): boolean {
  const sign = turn(a, b, d);
  return sign !== 0 && turn(a, b, c) === -sign && turn(c, d, a) === sign && turn(c, d, b) === -sign;
}

function toSide(from: Vector, to: Vector): Side {
  // No less than the height of the arc over its chord.
  const bulge = Math.hypot(from[0] - to[0], from[1] - to[1], from[2] - to[2]) ** 2 / 4;
  const low = from.map((value, axis) => Math.min(value, to[axis]) - bulge);
  const high = from.map((value, axis) => Math.max(value, to[axis]) + bulge);
  return { from, to, low, high };
}

/** Whether two sides of these closed rings cross, or are the same side. */
export function ringsCross(rings: readonly (readonly Position[])[]): boolean {
  const ends = rings.flatMap((ring) => ring.slice(1).map((point, index) => [ring[index], point]));
  if (new Set(ends.map((pair) => pair.map(String).sort().join())).size < ends.length) return true;
  const sides = ends.map(([from, to]) => toSide(toVector(from), toVector(to))).sort((a, b) => a.low[0] - b.low[0]);
  let comparisons = 0;
  for (let i = 0; i < sides.length && comparisons < MAX_COMPARISONS; i++) {
    const { low, high } = sides[i];
    for (let j = i + 1; j < sides.length && sides[j].low[0] <= high[0]; j++, comparisons++) {
      const other = sides[j];
      if (other.low[1] > high[1] || other.high[1] < low[1] || other.low[2] > high[2] || other.high[2] < low[2])
        continue;
      if (sidesCross(sides[i], other)) return true;
    }
  }
  return false;
}
