import type { Import, OrphanPolicy, Settings } from '../config/model.ts';
import { harmlessHooks, onlyTunes } from './hook-effects.ts';
import type { JobRequest } from './plan.ts';
import type { JobOptions } from './state.ts';

export function orphanPolicyOf({ orphanEdges, budgets }: Settings): OrphanPolicy {
  return orphanEdges ?? (budgets.orphanEdges === undefined ? 'write' : 'reject');
}

export function jobOptionsOf({ settings, hooks }: Import): JobOptions {
  return {
    budgets: settings.budgets,
    dryRun: settings.dryRun,
    clearSpace: settings.clearSpace,
    verify: settings.verifyPercent > 0,
    beforeHooks: hooks.before.length === 0 ? 'none' : onlyTunes(hooks.before) ? 'settings' : 'changes',
    afterHooks: hooks.after.length > 0,
  };
}

/** The request without what this job leaves out: the other kind of element, or all that a repair must not do. */
export function narrowRequest(request: JobRequest): JobRequest {
  const { settings, hooks } = request.import;
  const sources = request.import.sources.map((source) => ({
    ...source,
    mappings: source.mappings.filter(({ kind }) => kind === (settings.only ?? kind)),
  }));
  const forRepair = request.repair && {
    hooks: { before: harmlessHooks(hooks.before), after: harmlessHooks(hooks.after) },
    settings: { ...settings, clearSpace: false, requireEmptySpace: false },
  };
  return {
    ...request,
    import: { ...request.import, sources, ...forRepair },
    objects: request.objects.filter(({ source }) => sources[source].mappings.length > 0),
  };
}
