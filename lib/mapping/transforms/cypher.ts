import { type CompiledTransform, onNotation } from './compiled-transform.ts';

/** Reads the inside of one of Cypher's maps of plain values, such as `crs: 'WGS-84', x: 1`. */
export function readMap(text: string): Map<string, string> {
  const bare = (part: string): string => part.trim().replace(/^(['"])(.*)\1$/s, '$2');
  const pairs = text.split(',').filter((pair) => pair.includes(':'));
  return new Map(
    pairs.map((pair) => [
      bare(pair.slice(0, pair.indexOf(':'))).toLowerCase(),
      bare(pair.slice(pair.indexOf(':') + 1)),
    ]),
  );
}

/** A point on the earth, in two dimensions, becomes WKT. No geography holds any other, so that stays as it is written. */
export function cypherPoint(usualCrs: string | undefined): CompiledTransform {
  return onNotation((text) => {
    const inside = /^\{(.*)\}$/s.exec(text)?.[1] ?? '';
    const point = new Map([...readMap(inside)].filter(([, value]) => value !== 'null'));
    const crs = point.get('crs') ?? point.get('srid') ?? usualCrs ?? (point.has('longitude') ? 'wgs-84' : 'cartesian');
    const position = [point.get('longitude') ?? point.get('x'), point.get('latitude') ?? point.get('y')];
    const isFlat = !point.has('z') && !point.has('height');
    const isOnEarth =
      /^(wgs-84|4326)$/i.test(crs) && isFlat && position.every((part) => /^[\d.e+-]+$/i.test(part ?? ''));
    return isOnEarth ? `POINT(${position.join(' ')})` : text;
  });
}
