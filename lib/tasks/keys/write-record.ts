import { MAX_SLOTS } from '../../mapping/layout.ts';
import { isMerge, type Op } from '../../mapping/op.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import { keySize } from './packed-key.ts';

/** A write as Resolve sees it, in words: its row, its traits, its packed key and, for a merge, its column mask. */
export const ROW = 0;
export const TRAITS = 1;
export const KEY = 2;

/** The traits hold the op in bits 0 to 2, the two orphan flags of a verdict, these, the slot and the element. */
export const COUNTS_AS_DUPLICATE = 1 << 5;
export const CANNOT_CREATE = 1 << 6;
const SLOT_SHIFT = 7;
const ELEMENT_SHIFT = 19;

/** One number for a write of a chunk. */
export function writeKey(row: number, slot: number): number {
  return row * MAX_SLOTS + slot;
}

export function traitsOf(op: Op, slot: number, element: number): number {
  return op | (slot << SLOT_SHIFT) | (element << ELEMENT_SHIFT);
}

export function opOf(traits: number): Op {
  return (traits & 7) as Op;
}

export function slotOf(traits: number): number {
  return (traits >>> SLOT_SHIFT) & (MAX_SLOTS - 1);
}

export function elementOf(traits: number): number {
  return traits >>> ELEMENT_SHIFT;
}

/** The words in a column mask, for each element of the schema. */
export function maskSizes(schema: SpaceSchema): number[] {
  return schema.elements.map(({ props }) => Math.ceil(props.length / 32));
}

export function recordSize(words: Int32Array, at: number, masks: readonly number[]): number {
  const traits = words[at + TRAITS];
  return KEY + keySize(words, at + KEY) + (isMerge(opOf(traits)) ? masks[elementOf(traits)] : 0);
}
