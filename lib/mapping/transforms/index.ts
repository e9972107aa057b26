import type { Transform } from '../../config/model.ts';
import { hashBytes } from '../../nebula/hash.ts';
import { uuidOf } from '../values/ids.ts';
import { geojson, lonLat } from './geography.ts';
import { hex } from './hex.ts';
import { json } from './json.ts';
import { list } from './list.ts';
import { addPrefix, removePrefix } from './prefix.ts';
import type { Step } from './step.ts';

export const hash: Step = (value) => Buffer.from(String(hashBytes(value)));
const uuid: Step = (value) => Buffer.from(String(uuidOf(value)));

export function compileTransform(transform: Transform): Step {
  switch (transform.name) {
    case 'removePrefix':
      return removePrefix(transform.prefix);
    case 'addPrefix':
      return addPrefix(transform.prefix);
    case 'list':
      return list(transform);
    default:
      return { hex, json, geojson, lonLat, hash, uuid }[transform.name];
  }
}
