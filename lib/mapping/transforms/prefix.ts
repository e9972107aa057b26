import type { Step } from './step.ts';

export function removePrefix(prefix: string): Step {
  const bytes = Buffer.from(prefix);
  return (value) => (value.subarray(0, bytes.length).equals(bytes) ? value.subarray(bytes.length) : value);
}

export function addPrefix(prefix: string): Step {
  const bytes = Buffer.from(prefix);
  return (value) => Buffer.concat([bytes, value]);
}
