import { chmod, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/cli');

// Chunk names carry a hash, so old ones would pile up.
await rm(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { graphdrop: 'lib/cli/main.ts', worker: 'lib/hosts/local/worker.ts' },
  outdir,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  // Dynamic imports stay lazy. All chunks share one folder, so each finds worker.js beside itself.
  splitting: true,
  chunkNames: '[name]-[hash]',
  banner: {
    js: [
      // The Thrift stubs are CommonJS, and require Node's own modules.
      "import { createRequire as createBundleRequire } from 'node:module';",
      'const require = createBundleRequire(import.meta.url);',
    ].join('\n'),
  },
  logLevel: 'warning',
});

const command = join(outdir, 'graphdrop.js');
await writeFile(command, (await readFile(command, 'utf8')).replace(/^(#!.*\n)?/, '#!/usr/bin/env node\n'));
await chmod(command, 0o755);
