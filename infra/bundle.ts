import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { ConfigError } from '../lib/base/errors.ts';
import type { Role } from '../lib/engine/task.ts';
import { BUNDLE_FOLDER, type DeployedImport, IMPORTS_FILE } from '../lib/hosts/aws/deployment.ts';
import { REQUIRE_BANNER } from './banner.ts';
import { CHUNK_GRAPH_FILE, type ChunkGraph, filesOfFunction } from './function-files.ts';

/** This file is one folder below the package's root, both as source and when bundled. */
const HANDLERS = fileURLToPath(new URL('../dist/functions', import.meta.url));
const LIBRARY_LISTS = ['THIRD-PARTY-NOTICES.txt', 'sbom.cdx.json'];

/** Gives each function's asset: the code that it can come to run, the imports, and the users' modules. */
export function bundleFunctions(scope: Construct, imports: readonly DeployedImport[]): (role: Role) => Code {
  if (!existsSync(HANDLERS)) throw new Error('the functions have not been built; run "npm run build"');
  const graph: ChunkGraph = JSON.parse(readFileSync(join(HANDLERS, CHUNK_GRAPH_FILE), 'utf8'));
  const kinds = new Set(imports.flatMap(({ config }) => config.sources.flatMap(({ remote }) => remote?.kind ?? [])));
  const paths = new Set(imports.flatMap(({ config }) => config.module ?? []));
  const modules = new Map([...paths].map((path) => [path, shippedModule(path)]));
  const moved = (key: string, value: string): string =>
    key === 'module' && modules.has(value) ? `${BUNDLE_FOLDER}/${modules.get(value)?.name}` : value;
  return (role) => {
    const folder = join((Stage.of(scope) as Stage).outdir, `graphdrop-${scope.node.addr}-${role}`);
    rmSync(folder, { recursive: true, force: true });
    for (const file of [...LIBRARY_LISTS, ...filesOfFunction(graph, role, kinds)]) {
      cpSync(join(HANDLERS, file), join(folder, file));
    }
    for (const { name, code } of modules.values()) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), code);
    }
    writeFileSync(join(folder, IMPORTS_FILE), JSON.stringify(imports, moved));
    return Code.fromAsset(folder);
  };
}

/** Names the file by its code, so that a job which outlives this deployment finds its own module or none. */
function shippedModule(path: string): { readonly name: string; readonly code: Uint8Array } {
  const code = bundleModule(path);
  return { name: `code/${createHash('sha256').update(code).digest('hex').slice(0, 32)}.mjs`, code };
}

function bundleModule(path: string): Uint8Array {
  try {
    // An optional peer, which only a stack with code of its own needs.
    const esbuild: typeof import('esbuild') = createRequire(import.meta.url)('esbuild');
    const banner = { js: REQUIRE_BANNER };
    return esbuild.buildSync({
      entryPoints: [path],
      // The bundle's comments have paths from here, and where the app is checked out must not change its hash.
      absWorkingDir: dirname(realpathSync(path)),
      write: false,
      bundle: true,
      platform: 'node',
      format: 'esm',
      banner,
      logLevel: 'silent',
    }).outputFiles[0].contents;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new ConfigError([`${path} cannot be bundled: ${code === 'MODULE_NOT_FOUND' ? 'install esbuild' : message}`]);
  }
}
