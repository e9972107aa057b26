import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { ConfigError } from '../../base/errors.ts';
import type { Host } from '../../engine/host.ts';
import { PIPELINE } from '../../steps/pipeline.ts';
import type { Fence } from './fence.ts';
import { FileStore } from './file-store.ts';
import { startCommandOf } from './run-record.ts';
import { ScratchFiles } from './scratch-files.ts';
import type { WorkerSetup } from './worker-protocol.ts';

/** The part of the host that each thread has for itself. */
export function localHost(setup: Omit<WorkerSetup, 'tickets'>, fence?: Fence): Omit<Host, 'queue' | 'ledger'> {
  const output = new FileStore(setup.outFolder, fence);
  return {
    pipeline: PIPELINE,
    sources: new FileStore(setup.sourceFolder),
    output: () => output,
    scratch: new ScratchFiles(setup.outFolder),
    memory: new FileStore(setup.spaceFolder, fence),
    memoryIds: async () =>
      readdirSync(setup.spaceFolder, { withFileTypes: true }).flatMap((entry) =>
        entry.isDirectory() ? [entry.name] : [],
      ),
    archive: async (target) =>
      /^s3:/i.test(target)
        ? (await import('../aws/s3-store.ts')).storeAt(target)
        : new FileStore(resolve(setup.sourceFolder, target), fence),
    limits: setup.limits,
    password: async () => setup.password,
    secret: async (name) => {
      if (Object.hasOwn(setup.secrets, name)) return setup.secrets[name];
      throw new ConfigError([`the credential ${name} cannot be read; check its file, or its key in the config`]);
    },
    now: Date.now,
    whereabouts: () => ({ host: 'machine', outFolder: setup.outFolder, command: startCommandOf(setup.outFolder) }),
    mayWrite: () => fence?.isOpen() ?? true,
  };
}
