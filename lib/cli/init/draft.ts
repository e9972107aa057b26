import type { ElementKind } from '../../config/model.ts';
import type { ConfigBlock, DataSet, Evidence } from './tables.ts';

/** The keys of one line of a config, and what its comment says. */
export interface DraftLine {
  readonly keys: ConfigBlock;
  readonly evidence?: Evidence;
  /** The columns that it cannot do without. */
  readonly reads?: readonly string[];
}

export interface DraftMapping {
  readonly kind: ElementKind;
  readonly name: string;
  readonly evidence?: Evidence;
  /** Its id, or its ends and any rank, and whatever else comes before its properties. */
  readonly lines: readonly DraftLine[];
  /** One with no keys is only a comment. */
  readonly props: readonly DraftLine[];
  /** For an edge, the tags at its ends, where they are known. */
  readonly ends?: readonly (string | undefined)[];
}

export interface DraftSource {
  /** The keys that say what it reads, and how. */
  readonly origin: ConfigBlock;
  readonly notes: readonly string[];
  /** None where its files map themselves. */
  readonly mappings: readonly DraftMapping[];
}

export interface FoundData extends DataSet {
  /** The sources that need no model, as their files map themselves. */
  readonly selfMapping?: readonly DraftSource[];
  /** What could not be read, and why. */
  readonly omissions?: readonly string[];
}

export function guess(reason: string): Evidence {
  return { reason, isGuess: true };
}
