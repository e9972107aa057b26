import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export const common = {
  // Many tests mostly wait, for a lease, a rate or a heartbeat, and the spare worker uses their core meanwhile.
  maxWorkers: availableParallelism() + 1,
  testTimeout: 60_000,
  hookTimeout: 120_000,
  env: {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    CDK_DISABLE_CLI_TELEMETRY: 'true',
    METADATA_SERVER_DETECTION: 'none',
  },
};

/** The test files whose text matches. */
export function suiteMatching(pattern: RegExp): string[] {
  return readdirSync(new URL('test', import.meta.url), { recursive: true, encoding: 'utf8' })
    .map((name) => `test/${name.replaceAll('\\', '/')}`)
    .filter((path) => path.endsWith('.test.ts') && pattern.test(readFileSync(new URL(path, import.meta.url), 'utf8')));
}

// Loading the code anew for each file takes longer than most files' tests, so only those that replace a module, a
// global or the clock get a process of their own.
const replacers = suiteMatching(/vi\.(mock|doMock|stub|spyOn|useFake|setSystem)|\/(simulate|clock|network)\.ts'/);

/** These wait on real processes, leases and a whole stack, so `npm run test:long` alone runs them. */
export const END_TO_END = [
  'test/cli/doctor/command.test.ts',
  'test/cli/{flags,standard-input}.test.ts',
  'test/docs/walkthroughs.test.ts',
  'test/export/command.test.ts',
  'test/formats/archive.test.ts',
  'test/hosts/arrival.test.ts',
  'test/hosts/local/{lease,local-control,machine-faults}.test.ts',
  'test/hosts/stack/{bucket,demo,graph-tools,operate}.test.ts',
  'test/hosts/stack/{cases,template}.test.ts',
  'test/hosts/{firings,recovery}.test.ts',
  'test/real/*.test.ts',
  'test/released/*.test.ts',
  'test/sources/every-source.test.ts',
  'test/steps/feeds/cleared-space.test.ts',
];

export default defineConfig({
  test: {
    ...common,
    projects: [
      {
        test: {
          ...common,
          name: 'together',
          include: ['test/**/*.test.ts'],
          exclude: [...replacers, ...END_TO_END],
          isolate: false,
        },
      },
      { test: { ...common, name: 'apart', include: replacers, exclude: END_TO_END } },
    ],
  },
});
