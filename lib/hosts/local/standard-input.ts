import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { ConfigError } from '../../base/errors.ts';
import type { SourceObject } from '../../base/object-store.ts';
import { type Import, readsStandardInput } from '../../config/model.ts';
import { isKeyedByLine } from '../../mapping/visitor.ts';
import { isLoaded } from '../../steps/options.ts';
import { FileStore, versionOf } from './file-store.ts';

export interface SavedInput {
  /** Where it is kept, as a job reads its files more than once. */
  readonly file: string;
  /** The folder from which the keys of the job's files start. */
  readonly sourceFolder: string;
  /** What reports call it, which also gives it a format and a tag. */
  readonly name?: string;
  readonly signal?: AbortSignal;
}

/** Reads standard input to its end, if some source has the path `-`, and gives an object for each that has. */
export async function saveStandardInput(config: Import, saved: SavedInput): Promise<SourceObject[]> {
  const { sources, settings, policy } = config;
  const { file, sourceFolder, name = 'stdin', signal } = saved;
  const readers = [...sources.keys()].filter(
    (at) => readsStandardInput(sources[at]) && isLoaded(sources[at], settings),
  );
  if (readers.length === 0) return [];
  const countsLines = readers.some((at) => sources[at].mappings.some(isKeyedByLine));
  if (countsLines && policy?.loader === 'roll' && saved.name === undefined) {
    throw new ConfigError([
      'an id or rank is made of the line, so each job of this roll would overwrite the rows of the last; give each input its own --stdin-name, such as 2024-03-31.csv',
    ]);
  }
  if (process.stdin.isTTY)
    throw new ConfigError(['the path - is standard input, and that is a terminal; pipe the data in']);
  await new FileStore('.')
    .write(file, signal ? addAbortSignal(signal, process.stdin) : process.stdin)
    .catch((error) => {
      throw signal?.aborted ? new ConfigError(['stopped while reading standard input; nothing was loaded']) : error;
    });
  const stats = statSync(file, { bigint: true });
  if (stats.size === 0n) throw new ConfigError(['standard input is empty, as when the command before the pipe fails']);
  const key = relative(sourceFolder, resolve(file));
  const pinned = { name, key, size: Number(stats.size), version: versionOf(stats), modifiedAt: Number(stats.mtimeMs) };
  return readers.map((source) => ({ ...pinned, source }));
}
