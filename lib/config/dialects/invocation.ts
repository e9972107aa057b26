import { statSync } from 'node:fs';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { ConfigError } from '../../base/errors.ts';
import { type Action, type RepeatedHour, STANDARD_INPUT } from '../model.ts';
import { asJavaReads, hasSeveralMeanings } from '../zone-codes.ts';
import type { Draft } from './draft.ts';

/** asloader's write actions, as modes. Its UPDATE creates what is absent. */
export const WRITE_ACTIONS = {
  UPDATE: 'UPSERT',
  UPDATE_ONLY: 'UPDATE_ONLY',
  REPLACE: 'REPLACE',
  REPLACE_ONLY: 'REPLACE_ONLY',
  CREATE_ONLY: 'CREATE_ONLY',
} as const satisfies Record<string, Action>;

/** What the command line says where the config does not: with asloader's, or with none. */
export interface Invocation {
  /** Files and folders, from the current folder. */
  readonly paths?: readonly string[];
  /** The config is to run here and now, so no bucket will supply its files. */
  readonly needsPaths?: boolean;
  readonly space?: string;
  readonly writeAction?: keyof typeof WRITE_ACTIONS;
  readonly expireSeconds?: number;
  readonly timeZone?: string;
  readonly repeatedHour?: RepeatedHour;
  readonly prefixIds?: boolean;
  readonly hashIds?: boolean;
  readonly keepKey?: string;
}

/** A path of the command line as a source's path from `folder`. `inFolder` is the wildcard for a folder's files. */
export function sourcePath(path: string, folder: string, inFolder: string): string {
  if (isUrl(path) || path === STANDARD_INPUT) return path;
  const fromFolder = isAbsolute(path) ? path : relative(folder, resolve(path));
  const slashed = fromFolder.replaceAll(sep, '/').replace(/(?<=.)\/$/, '');
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return slashed;
  return slashed === '' ? inFolder : `${slashed}/${inFolder}`;
}

export function isUrl(path: string): boolean {
  return /^[a-z][a-z\d]+:\/\//i.test(path);
}

/** The import of files that map themselves. */
export function translatePaths(invocation: Invocation, folder: string): Draft {
  const { paths = [], space, writeAction, expireSeconds, timeZone, repeatedHour, hashIds, keepKey } = invocation;
  if (timeZone !== undefined && hasSeveralMeanings(timeZone)) {
    const advice = 'give --time-zone a name such as Europe/London, or an offset such as +01:00';
    throw new ConfigError([`${timeZone} stands for several time zones; ${advice}`]);
  }
  const id = hashIds || keepKey ? { function: hashIds ? 'hash' : undefined, keepAs: keepKey } : undefined;
  const auto = { mode: writeAction && WRITE_ACTIONS[writeAction], id, keepEdgeIdAs: keepKey, expireSeconds };
  const isSet = Object.values(auto).some((value) => value !== undefined);
  return {
    manager: { spaceName: space },
    settings: { timeZone: timeZone && asJavaReads(timeZone), repeatedHour, sharedIds: 'stop' },
    sources: paths.map((path) => ({ path: sourcePath(path, folder, '**'), auto: isSet ? auto : undefined })),
  };
}
