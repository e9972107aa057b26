import { KIB, MIB } from '../../base/units.ts';
import type { ElementKind } from './mapping.ts';

/** None is free text, so the ledger can hold all of a job's settings: they are small, and never secret. */
type Takes =
  | { readonly type: 'boolean'; readonly default?: boolean }
  | { readonly type: 'choice'; readonly choices: readonly string[] }
  | ({ readonly type: 'count' | 'percent'; readonly default?: number } & Bounds)
  | ({ readonly type: 'size'; readonly default?: string; readonly range: string } & Bounds);

interface Bounds {
  readonly min: number;
  readonly max?: number;
  /** The bounds in words, where the bare numbers would not do. */
  readonly range?: string;
}

export type Setting = Takes & {
  /** One sentence, for the reference and for `--help`. */
  readonly meaning: string;
  /** Gives `run` a flag, in this part of its help. */
  readonly flagGroup?: 'general' | 'budgets' | 'guards' | 'pace';
  /** By default the setting's own name, with hyphens. */
  readonly flagName?: string;
};

const BUDGET = { type: 'count', min: 0, flagGroup: 'budgets' } as const;
const CAP = { type: 'count', min: 1, range: '1 or more; leave it out for no cap', flagGroup: 'pace' } as const;

/**
 * The keys under `settings`. Their types, checks, flags, JSON Schema and reference all come from here. It is plain
 * data, so that the command can list its flags without loading the config's reader.
 */
const DECLARED = {
  maxBadEntries: { ...BUDGET, meaning: 'Stop if more rows than this are rejected, other than orphan edges.' },
  maxDuplicateVertexIds: { ...BUDGET, meaning: 'Stop if more vertex ids than this are repeated.' },
  maxOrphanEdges: { ...BUDGET, meaning: 'Stop if more edges than this lack an end.' },
  maxErrors: { ...BUDGET, meaning: 'Stop if more rows than this are rejected, for any reason.' },
  orphanEdges: {
    type: 'choice',
    choices: ['write', 'reject', 'ignore'],
    flagGroup: 'guards',
    meaning: 'What to do with an edge that lacks an end.',
  },
  parallelEdges: {
    type: 'choice',
    choices: ['keep', 'last'],
    flagGroup: 'guards',
    meaning: 'For rows of one edge with different values and no rank: keep all, or the last. By default the job stops.',
  },
  sharedIds: {
    type: 'choice',
    choices: ['merge', 'stop'],
    flagGroup: 'guards',
    meaning: 'For integer ids that two files give to different tags. By default stop, and with a config merge.',
  },
  dryRun: { type: 'boolean', default: false, flagGroup: 'general', meaning: 'Report on the load, and write nothing.' },
  createSchema: {
    type: 'boolean',
    flagGroup: 'general',
    meaning: 'Create the space, tags and edge types that are missing.',
  },
  addProperties: {
    type: 'boolean',
    flagGroup: 'general',
    meaning: 'Add the properties that existing tags and edge types lack, as nullable ones.',
  },
  only: { type: 'choice', choices: ['vertices', 'edges'], flagGroup: 'guards', meaning: 'Load one kind only.' },
  requireEmptySpace: {
    type: 'boolean',
    default: false,
    flagGroup: 'guards',
    meaning: 'Refuse a space that holds data.',
  },
  clearSpace: {
    type: 'boolean',
    default: false,
    flagGroup: 'guards',
    meaning: "Delete the space's data first, once the budgets have passed.",
  },
  verifyPercent: {
    type: 'percent',
    min: 0,
    max: 100,
    default: 0,
    flagGroup: 'guards',
    flagName: 'verify',
    meaning: 'The share of written rows to read back.',
  },
  chunkSize: {
    type: 'size',
    min: 1,
    max: 256 * MIB,
    range: 'from 1 byte to 256MiB',
    flagGroup: 'pace',
    meaning: 'How much of a file one task takes.',
  },
  loaders: {
    type: 'count',
    min: 1,
    max: 64,
    meaning: 'How many chunks are written at once: by default 8 on AWS, and else one for each core.',
  },
  maxStatementBytes: {
    type: 'size',
    min: KIB,
    max: 4_000_000,
    range: 'from 1KiB to 4000000',
    default: '1MiB',
    meaning: 'The most bytes in one request.',
  },
  maxRowsPerSecond: { ...CAP, meaning: "A cap on the whole job's rate of writing." },
  maxBytesPerSecond: { ...CAP, type: 'size', range: '1 byte or more', meaning: 'The same, in bytes of nGQL.' },
  maxStatementsPerSecond: { ...CAP, meaning: 'The same, in requests.' },
} as const satisfies Record<string, Setting>;

type Declared = typeof DECLARED;
export type SettingName = keyof Declared;
type Defaulted = { [N in SettingName]: Declared[N] extends { default: unknown } ? N : never }[SettingName];
type ValueOf<S> = S extends { choices: readonly (infer Choice)[] }
  ? Choice
  : S extends { type: 'boolean' }
    ? boolean
    : number;

/** Sizes are in bytes. */
export type Settings = { readonly [N in SettingName]?: ValueOf<Declared[N]> } & {
  readonly [N in Defaulted]: ValueOf<Declared[N]>;
} & {
  /** A repair's rows are loaded even over newer values. It is said for one job, so no config has it. */
  readonly forceRepair?: boolean;
};

export const SETTINGS = Object.entries(DECLARED) as readonly [SettingName, Setting][];

export type OrphanPolicy = NonNullable<Settings['orphanEdges']>;

/** The one kind of element that the job loads, unless it loads both. */
export function onlyKindOf({ only }: Settings): ElementKind | undefined {
  return only && (only === 'edges' ? 'edge' : 'vertex');
}
