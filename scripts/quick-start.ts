import { dirname, join, relative, resolve, sep } from 'node:path';
import type { OnLoadResult, OnResolveResult, Plugin } from 'esbuild';

// Each thread of a job parses its own code, and Node spends about a millisecond on every file besides.

/** What a job's main thread runs, and what its workers run for any job. */
const MAIN_CODE = ['lib/cli/run.ts'];
const WORKER_CODE = ['prepare', 'schema', 'split', 'check', 'resolve', 'load', 'report'].map(
  (step) => `lib/steps/${step}/${step}.ts`,
);

/** Leaves out the parts of libraries that the way they are imported would keep. */
export const slimLibraries: Plugin = {
  name: 'slim-libraries',
  setup(build): void {
    // `z` is an object of all that zod has, with its messages in sixty languages. It imports the English ones itself.
    build.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({ contents: 'export {};' }));
    // The index has every transport and server. Of its promises the stubs need none, as they are called directly.
    build.onLoad({ filter: /nebula-nodejs[\\/]thrift[\\/]index\.js$/ }, () => ({
      contents: "exports.Thrift = require('./thrift');",
    }));
  },
};

/**
 * Keeps the code that every job runs in a few files. esbuild makes a file for each set of lazy imports that share some
 * code, so each lazy import is made to take in all of that code, which is then loaded anyway.
 */
export function fewFiles(root: string): Plugin {
  const commonTo = (path: string): string[] => {
    if (MAIN_CODE.includes(path)) return MAIN_CODE;
    return /^lib\/(cli|export)\//.test(path) ? [...MAIN_CODE, ...WORKER_CODE] : WORKER_CODE;
  };
  return {
    name: 'few-files',
    setup(build): void {
      build.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, importer, path }): OnResolveResult | undefined => {
        if (kind !== 'dynamic-import') return undefined;
        const target = relative(root, resolve(dirname(importer), path)).replaceAll(sep, '/');
        return target.startsWith('lib/') ? { path: target, namespace: 'lazy' } : undefined;
      });
      build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }): OnLoadResult => {
        const named = (file: string): string => JSON.stringify(join(root, file));
        const lines = [...commonTo(path).map((file) => `import ${named(file)};`), `export * from ${named(path)};`];
        return { contents: lines.join('\n'), resolveDir: root };
      });
    },
  };
}
