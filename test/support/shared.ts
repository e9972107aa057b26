import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** The path of outside data kept beside the checkout, or undefined where it is absent, so that its tests skip. */
export function sharedPath(relative) {
  const path = fileURLToPath(new URL(`../../../shared/${relative}`, import.meta.url));
  if (existsSync(path)) return path;
  console.warn(`skipping the tests that read ../shared/${relative}: it is absent`);
  return undefined;
}
