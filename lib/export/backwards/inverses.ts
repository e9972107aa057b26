import type { Transform } from '../../config/model.ts';

/** Gives a value that the transform turns into this one, or undefined if there is none. */
export type Inverse = (value: Buffer) => Buffer | undefined;

const SHAPES: Readonly<Record<string, string>> = { POINT: 'Point', LINESTRING: 'LineString', POLYGON: 'Polygon' };
/** Not JSON.parse of the whole, which would round long integers. */
const LIST_ITEM = /"(?:[^"\\]|\\.)*"|[^\s,[\]"]+/gs;

/** Undefined for a transform that has none, as a hash. Every result is checked by running it forwards again. */
export function inverseOf(transform: Transform): Inverse | undefined {
  switch (transform.name) {
    case 'hex':
      return (value) => Buffer.from(value.toString('hex'));
    case 'json':
      return (value) => value;
    case 'geojson':
      return onText(toGeoJson);
    case 'lonLat':
      return onText((wkt) => /^POINT\((.*)\)$/.exec(wkt)?.[1]);
    case 'removePrefix':
      return (value) => Buffer.concat([Buffer.from(transform.prefix), value]);
    case 'addPrefix': {
      const prefix = Buffer.from(transform.prefix);
      return (value) => (value.indexOf(prefix) === 0 ? value.subarray(prefix.length) : undefined);
    }
    case 'list':
      return onText((json) => joinList(json, transform.separator));
    default:
      return undefined;
  }
}

function onText(change: (text: string) => string | undefined): Inverse {
  return (value) => {
    const text = change(value.toString());
    return text === undefined ? undefined : Buffer.from(text);
  };
}

function toGeoJson(wkt: string): string | undefined {
  const [, shape, body] = /^([A-Z]+)(\(.*\))$/.exec(wkt) ?? [];
  if (!SHAPES[shape]) return undefined;
  const nested = body
    .replace(/([^\s(),]+) ([^\s(),]+)/g, '[$1,$2]')
    .replaceAll('(', '[')
    .replaceAll(')', ']');
  const coordinates = shape === 'POINT' ? nested.slice(1, -1) : nested.replaceAll(' ', '');
  return `{"type":"${SHAPES[shape]}","coordinates":${coordinates}}`;
}

function joinList(json: string, separator: string): string | undefined {
  try {
    if (!Array.isArray(JSON.parse(json))) return undefined;
  } catch {
    return undefined;
  }
  const text = (item: string): string => (item.startsWith('"') ? JSON.parse(item) : item === 'null' ? '' : item);
  const escaped = (item: string): string => text(item).split(separator).join(`\\${separator}`);
  return (json.match(LIST_ITEM) ?? []).map(escaped).join(separator);
}
