import { execFileSync } from 'node:child_process';
import { chmod, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type BuildOptions, build, type Metafile, type Plugin } from 'esbuild';
import { REQUIRE_BANNER } from '../infra/banner.ts';
import { CHUNK_GRAPH_FILE, type ChunkGraph } from '../infra/function-files.ts';
import { bundledPackages } from './bundled-packages.ts';
import { noticesFor } from './notices.ts';
import { fewFiles, slimLibraries } from './quick-start.ts';
import { sbomOf } from './sbom.ts';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');

/** The Kafka client does not say that its modules only export, so its consumer and Avro would be bundled unused. */
const shakeKafka: Plugin = {
  name: 'shake-kafka',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\.?\// }, ({ path, resolveDir }) =>
      /@platformatic[\\/]kafka[\\/]dist/.test(resolveDir)
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
  },
};

/** Google's library imports this CommonJS module lazily and by name, but such a chunk would have only a default. */
const namedProxyAgent: Plugin = {
  name: 'named-proxy-agent',
  setup(bundler) {
    bundler.onResolve({ filter: /^https-proxy-agent$/ }, ({ kind, path }) =>
      kind === 'dynamic-import' ? { path, namespace: 'named' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'named' }, ({ path }) => ({
      contents: `export { HttpsProxyAgent } from '${path}';`,
      resolveDir: root,
    }));
  },
};

/** The construct reads configs and no data, and with no splitting it would hold every connector and format. */
const withoutReaders: Plugin = {
  name: 'without-readers',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\// }, ({ kind, path, importer }) =>
      kind === 'dynamic-import' && /[\\/]lib[\\/](sources|formats)[\\/][^\\/]+[\\/]/.test(importer)
        ? { path, external: true }
        : undefined,
    );
  },
};

function chunkGraphOf({ outputs }: Metafile): ChunkGraph {
  const chunks = Object.entries(outputs).map(([file, { entryPoint, imports }]) => {
    const named = (wanted: string): string[] =>
      imports.filter(({ kind, external }) => kind === wanted && !external).map(({ path }) => basename(path));
    return [
      basename(file),
      { source: entryPoint, imports: named('import-statement'), lazyImports: named('dynamic-import') },
    ];
  });
  return Object.fromEntries(chunks);
}

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20.19',
  format: 'esm',
  // Dynamic imports stay lazy. The chunks of one build share a folder, so each finds worker.js beside itself.
  splitting: true,
  chunkNames: '[name]-[hash]',
  banner: { js: REQUIRE_BANNER },
  // The AWS SDK is bundled, so that what was tested is what runs. Its ES modules shake out far smaller.
  mainFields: ['module', 'main'],
  // This entry has the WebAssembly inside it, where the usual one reads it from a file.
  alias: { '@platformatic/wasm-utils': '@platformatic/wasm-utils/bundled' },
  // ssh2's optional addons, without which it uses Node's own ciphers.
  external: ['cpu-features', '*.node'],
  plugins: [shakeKafka, namedProxyAgent, slimLibraries],
  // Names stay, for stack traces and for the errors that are known by theirs.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

const results = await Promise.all([
  build({
    ...common,
    entryPoints: { graphdrop: 'lib/cli/main.ts', worker: 'lib/hosts/local/worker.ts', api: 'lib/api.ts' },
    outdir: join(dist, 'cli'),
    plugins: [...common.plugins, fewFiles(root)],
  }),
  build({
    ...common,
    entryPoints: ['functions/splitter.ts', 'functions/loader.ts', 'functions/aggregator.ts'],
    outdir: join(dist, 'functions'),
    outExtension: { '.js': '.mjs' },
  }),
  build({
    ...common,
    entryPoints: ['infra/graph-drop.ts'],
    // An app from `cdk init` is CommonJS, and its jest cannot load anything else. An ES module can import this too.
    outfile: join(dist, 'cdk.cjs'),
    format: 'cjs',
    splitting: false,
    banner: { js: "'use strict';\nconst bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    define: { 'import.meta.url': 'bundleUrl' },
    external: ['aws-cdk-lib', 'constructs'],
    plugins: [withoutReaders],
  }),
]);

// Chunk names carry a hash, so old ones would pile up. They go last, as `npm start` and `cdk synth` build while a
// linked command may be in use.
const built = new Set(results.flatMap(({ metafile }) => Object.keys(metafile.outputs).map((file) => join(root, file))));
await rm(join(dist, 'types'), { recursive: true, force: true });
for (const entry of await readdir(dist, { recursive: true, withFileTypes: true })) {
  const file = join(entry.parentPath, entry.name);
  if (entry.isFile() && !built.has(file)) await rm(file);
}

await writeFile(join(dist, 'functions', CHUNK_GRAPH_FILE), JSON.stringify(chunkGraphOf(results[1].metafile)));

const packages = bundledPackages(
  root,
  results.map(({ metafile }) => metafile),
);
for (const folder of ['.', 'functions']) {
  await writeFile(join(dist, folder, 'THIRD-PARTY-NOTICES.txt'), noticesFor(packages));
  await writeFile(join(dist, folder, 'sbom.cdx.json'), sbomOf(packages));
}

const command = join(dist, 'cli/graphdrop.js');
await writeFile(command, `#!/usr/bin/env node\n${await readFile(command, 'utf8')}`);
await chmod(command, 0o755);

// Every build has types, as .npmrc keeps `npm pack` from running a script that would add them.
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
await writeFile(join(dist, 'types/infra/package.json'), '{ "type": "commonjs" }\n');
