import type { ByteWriter } from '../../base/byte-writer.ts';
import type { ValueFormat } from '../../config/model.ts';
import type { CellFault } from './cell-writer.ts';
import { isMissingMarker } from './missing-values.ts';

export interface ValueOptions extends ValueFormat {
  /** The server's zone, for times with no offset when there is no `timeZone`. */
  readonly utcOffsetSeconds: number;
  readonly commaDelimited: boolean;
}

/** Appends the literal of a commonly spelt cell, without allocating. False, with nothing appended, for any other. */
export type ByteCopier = (bytes: Buffer, start: number, end: number, out: ByteWriter) => boolean;

/** Appends the literal of any spelling. The text is trimmed, and is neither empty nor a NULL. */
export type TextWriter = (text: string, out: ByteWriter) => CellFault | undefined;

/** Takes every cell that `copy` declined, so it alone decides what is a fault. */
export type SlowWriter = (bytes: Buffer, start: number, end: number, out: ByteWriter) => CellFault | undefined;

/** Deals with what all types but strings share: spaces around the value, empty cells and missing values. */
export function slowWriter(
  write: TextWriter,
  onNull: (text: string, out: ByteWriter) => CellFault | undefined,
): SlowWriter {
  // A faulty cell comes twice, from the kernel and from the row checker, and a column's faults are often all alike.
  let faultyText = '';
  let lastFault: CellFault | undefined;
  return (bytes, start, end, out) => {
    const text = start === end ? '' : bytes.toString('utf8', start, end).trim();
    if (lastFault !== undefined && text === faultyText) return lastFault;
    const fault = text === '' || isMissingMarker(text) ? onNull(text, out) : write(text, out);
    if (fault === undefined) return undefined;
    faultyText = text;
    lastFault = fault;
    return fault;
  };
}
