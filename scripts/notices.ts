import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BundledPackage } from './bundled-packages.ts';

/** The licence and notice files of the packages. */
export function noticesFor(packages: readonly BundledPackage[]): string {
  const packagesByText = new Map<string, string[]>();
  for (const { folder, name, version, license, author } of packages) {
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const stated = `Licensed under ${license}, as its package.json states. Author: ${author ?? 'not stated'}.`;
    const text = files.map((file) => readFileSync(join(folder, file), 'utf8').trim()).join('\n\n') || stated;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `${name} ${version}`]);
  }
  const sections = [...packagesByText].map(([text, names]) => `${names.join('\n')}\n\n${text}\n`);
  return ["graphdrop's bundles hold code of these packages.\n", ...sections].join(`\n${'='.repeat(80)}\n`);
}
