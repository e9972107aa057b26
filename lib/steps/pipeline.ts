import type { Pipeline } from '../engine/pipeline.ts';
import * as check from './check/contract.ts';
import { closingScript } from './closing-script.ts';
import { extract } from './extract/contract.ts';
import * as backup from './feeds/backup/contract.ts';
import * as memory from './feeds/memory/contract.ts';
import { resumeCheck } from './feeds/memory/script.ts';
import * as swap from './feeds/swap/contract.ts';
import * as hooks from './hooks/contract.ts';
import * as load from './load/contract.ts';
import * as merge from './merge/contract.ts';
import * as prepare from './prepare/contract.ts';
import * as ranks from './ranks/contract.ts';
import * as repair from './repair/contract.ts';
import * as repeats from './repeats/contract.ts';
import * as report from './report/contract.ts';
import * as resolve from './resolve/contract.ts';
import * as revise from './revise/contract.ts';
import * as schema from './schema/contract.ts';
import { mainScript, type ScriptProgress } from './script.ts';
import * as settle from './settle/contract.ts';
import * as split from './split/contract.ts';
import * as stage from './stage/contract.ts';
import { withReading } from './status.ts';
import * as verify from './verify/contract.ts';

/** What each host hands to the engine. It does not compile while a kind of task lacks its contract. */
export const PIPELINE: Pipeline = {
  contracts: {
    ...prepare,
    extract,
    ...stage,
    ...hooks,
    ...schema,
    ...split,
    ...check,
    ...revise,
    ...merge,
    ...resolve,
    ...repeats,
    ...ranks,
    ...load,
    ...verify,
    ...settle,
    ...report,
    ...repair,
    ...backup,
    ...swap,
    ...memory,
  },
  scripts(job) {
    const progress: ScriptProgress = {};
    return { main: mainScript(job, progress), closing: (ending, tasks) => closingScript(job, ending, progress, tasks) };
  },
  resumeCheck,
  withProgress: withReading,
};
