import type { z } from 'zod';
import type { Origin, Remote, SecretName, Source } from '../config/model.ts';
import { readNamedFile } from '../config/named-files.ts';
import type { Translation } from '../config/translation.ts';
import type { Connector, SecretReader } from './connector.ts';

/** All that the rest of graphdrop knows of one kind of source. */
export interface SourceKind<Keys = unknown, R extends Remote = Remote> {
  /** What jobs store as the remote's kind. */
  readonly name: R['kind'];
  /** Its block in a source. */
  readonly keys: z.ZodType<Keys | undefined>;
  /** The schemes that choose it, besides the name of its block. */
  readonly schemes?: readonly string[];
  /** Takes a path away from the kind that its scheme would choose. */
  claims?(path: string): boolean;
  /** Checks its block and the source's path. Undefined for a path that it does not read. */
  locate(keys: Keys | undefined, place: SourcePlace): Location<R> | undefined;
  /** Imports its code only now, so that other jobs do not pay for it. A database has none: see `Origin.snapshot`. */
  connect?(source: Source, remote: R, secret: SecretReader): Promise<Connector>;
  /** See `Origin.isStream`. */
  readonly isStream?: true;
  /** What it reads with the host's own AWS role, which the stack must then allow. */
  readsWithRole?(remote: R): { readonly bucket: string; readonly key: string } | undefined;
}

export interface Location<R extends Remote = Remote> extends Pick<Origin, 'snapshot' | 'increasingColumn'> {
  /** Safe to show. Empty after a mistake. */
  readonly path: string;
  readonly remote?: R;
  /** Where macros may stand, if that is more than the path. It may hold secrets. */
  readonly template?: string;
}

/** One source's place in a config: where its mistakes and its credentials go. */
export class SourcePlace {
  /** As it is written. */
  readonly path?: string;
  /** Counted from 1. */
  readonly number: number;
  readonly translation: Translation;
  readonly #source: object;

  constructor(source: { readonly path?: string }, number: number, translation: Translation) {
    this.path = source.path;
    this.number = number;
    this.translation = translation;
    this.#source = source;
  }

  refuse(block: object, key: string, message: string): void {
    const { diagnostics } = this.translation;
    diagnostics.mistake(diagnostics.lineOf(block, key), message);
  }

  /** For a mistake in one of the source's own keys. */
  refuseSource(key: string, message: string): Location<never> {
    this.refuse(this.#source, key, message);
    return { path: '' };
  }

  /** Keeps a credential apart from the import, and gives the name that stands for it there. */
  hide(what: string, value: string | undefined): SecretName | undefined {
    if (!value) return undefined;
    const name = `source-${this.number}-${what}`;
    this.translation.secrets[name] = value;
    return name;
  }

  readFile(block: object, key: string, path: string): string | undefined {
    return readNamedFile(block, key, path, this.translation)?.toString();
  }
}

export const NO_PATH = 'this source has no path; give a file or a wildcard';
