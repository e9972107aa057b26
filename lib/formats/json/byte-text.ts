// Binary formats build their JSON as "byte text": one character for each byte. Strings are then never decoded, so
// invalid UTF-8 is still there to reject its row.

export function quotedBytes(bytes: Uint8Array): string {
  return JSON.stringify(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString('latin1'));
}

export function quotedText(text: string): string {
  return quotedBytes(Buffer.from(text));
}

export function numberText(value: number): string {
  if (!Number.isFinite(value)) return `"${value}"`;
  return Object.is(value, -0) ? '-0.0' : String(value);
}

/** JSON's keys are strings, whatever a map's are. */
export function asKey(json: string): string {
  return json.startsWith('"') ? json : JSON.stringify(json);
}

export function bytesOf(byteText: string): Buffer {
  return Buffer.from(byteText, 'latin1');
}
