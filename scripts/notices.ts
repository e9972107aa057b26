import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence and notice files of every package that has code among the bundled inputs. */
export function noticesFor(root: string, inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const packagesByText = new Map<string, string[]>();
  for (const folder of [...folders].sort().map((each) => join(root, each))) {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
    const stated = `Licensed under ${license}, as its package.json states. Author: ${author?.name ?? author ?? 'not stated'}.`;
    const text = files.map((file) => readFileSync(join(folder, file), 'utf8').trim()).join('\n\n') || stated;
    packagesByText.set(text, [...(packagesByText.get(text) ?? []), `${name} ${version}`]);
  }
  const sections = [...packagesByText].map(([text, names]) => `${names.join('\n')}\n\n${text}\n`);
  return ["graphdrop's bundles hold code of these packages.\n", ...sections].join(`\n${'='.repeat(80)}\n`);
}
