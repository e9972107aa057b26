import type { Transform } from '../../config/model.ts';
import { hashBytes } from '../../nebula/ngql/hash.ts';
import { uuidOf } from '../values/ids.ts';
import { base64, hex, toBase64, toHex } from './bytes.ts';
import type { CompiledTransform } from './compiled-transform.ts';
import { NO_VALUE } from './compiled-transform.ts';
import { cypherPoint } from './cypher.ts';
import { geojson, lonLat } from './geography.ts';
import { json } from './json.ts';
import { join, list } from './list.ts';
import { addPrefix, removePrefix } from './prefix.ts';
import { lower, mapValues, matching, trim, upper, userTransform } from './text.ts';
import { epoch, serialNumber } from './time.ts';

export const hash: CompiledTransform = (value) => Buffer.from(String(hashBytes(value)));
const uuid: CompiledTransform = (value) => Buffer.from(String(uuidOf(value)));

const PLAIN = { trim, lower, upper, hex, base64, toHex, toBase64, json, geojson, lonLat, hash, uuid, serialNumber };

export function compileTransform(transform: Transform): CompiledTransform {
  if (transform.name === 'emptyAsNull') return (value) => (value.length === 0 ? NO_VALUE : value);
  if (transform.name === 'default') {
    const standIn = Buffer.from(transform.text);
    return (value) => (value.length === 0 ? standIn : value);
  }
  const step = stepOf(transform);
  return (value) => (value.length === 0 ? value : step(value));
}

/** Whether what it gives is meant to be any bytes, and not text. */
export function givesBytes({ name }: Transform): boolean {
  return name === 'hex' || name === 'base64';
}

function stepOf(transform: Transform): CompiledTransform {
  switch (transform.name) {
    case 'removePrefix':
      return removePrefix(transform.prefix);
    case 'addPrefix':
    case 'idPrefix':
      return addPrefix(transform.prefix);
    case 'list':
      return list(transform);
    case 'join':
      return join(transform.separator);
    case 'extract':
    case 'test':
    case 'findAll':
      return matching(transform);
    case 'map':
      return mapValues(transform);
    case 'epoch':
      return epoch(transform.digits);
    case 'cypherPoint':
      return cypherPoint(transform.crs);
    case 'use':
      return userTransform(transform.code);
    default:
      return PLAIN[transform.name as keyof typeof PLAIN];
  }
}
