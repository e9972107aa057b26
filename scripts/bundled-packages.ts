import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

export interface BundledPackage {
  readonly folder: string;
  readonly name: string;
  readonly version: string;
  readonly license?: string;
  readonly author?: string;
  /** graphdrop's own code imports it. */
  readonly isDirect: boolean;
}

const folderOf = (path: string): string | undefined => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0];

/** Every package that has code among the bundles' inputs, once for each version. */
export function bundledPackages(root: string, metafiles: readonly Metafile[]): BundledPackage[] {
  const inputs = metafiles.flatMap((metafile) => Object.entries(metafile.inputs));
  const direct = new Set(
    inputs.flatMap(([path, { imports }]) => (folderOf(path) ? [] : imports.map((each) => folderOf(each.path)))),
  );
  const packages = new Map<string, BundledPackage>();
  for (const place of [...new Set(inputs.flatMap(([path]) => folderOf(path) ?? []))].sort()) {
    const folder = join(root, place);
    const { name, version, license, licenses, author } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const isDirect = direct.has(place) || packages.get(`${name}@${version}`)?.isDirect === true;
    const stated = { license: license ?? licenses?.[0]?.type, author: author?.name ?? author };
    packages.set(`${name}@${version}`, { folder, name, version, ...stated, isDirect });
  }
  return [...packages.values()];
}
