import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Stage } from 'aws-cdk-lib';
import { Code } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { buildSync } from 'esbuild';
import { type DeployedImport, IMPORTS_FILE } from '../lib/hosts/aws/deployment.ts';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** One asset for all three functions: their handlers, the code that they share, and the imports. */
export function bundleFunctions(scope: Construct, imports: readonly DeployedImport[]): Code {
  const folder = join((Stage.of(scope) as Stage).outdir, `graphdrop-${scope.node.addr}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  buildSync({
    absWorkingDir: ROOT,
    entryPoints: ['functions/splitter.ts', 'functions/loader.ts', 'functions/aggregator.ts'],
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    // The oldest Node that runs these bundles, in the demo and the tests.
    target: 'node20.19',
    // The AWS SDK is bundled, so that what was tested is what runs. Its ES modules shake out far smaller.
    mainFields: ['module', 'main'],
    banner: {
      js: "import { createRequire as createBundleRequire } from 'node:module';\nconst require = createBundleRequire(import.meta.url);",
    },
    logLevel: 'error',
  });
  writeFileSync(join(folder, IMPORTS_FILE), JSON.stringify(imports));
  return Code.fromAsset(folder);
}
