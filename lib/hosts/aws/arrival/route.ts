import type { DeployedImport } from '../deployment.ts';

export const SUCCESS_MARKER = '_SUCCESS';
export const REPAIR_FOLDER = '_repair/';

/** What an upload means, by its key. */
export type Route = JobRoute | { readonly kind: 'no-import' } | { readonly kind: 'part-of-folder' | 'empty-folder' };

export interface JobRoute {
  readonly kind: 'file' | 'repair' | 'marker';
  readonly import: DeployedImport;
  /** The start of the key that source paths are relative to. It ends in a slash. */
  readonly base: string;
}

export function routeOf(imports: readonly DeployedImport[], key: string): Route {
  // The S3 console makes a folder by writing an empty object with its name.
  if (key.endsWith('/')) return { kind: 'empty-folder' };
  const owner = imports.find(({ prefix }) => key.startsWith(`${prefix}/`));
  if (!owner) return { kind: 'no-import' };
  const base = `${owner.prefix}/`;
  if (key.startsWith(base + REPAIR_FOLDER)) return { kind: 'repair', import: owner, base: base + REPAIR_FOLDER };
  if (!owner.config.trigger.waitForSuccess) return { kind: 'file', import: owner, base };
  if (!key.endsWith(`/${SUCCESS_MARKER}`)) return { kind: 'part-of-folder' };
  return { kind: 'marker', import: owner, base: key.slice(0, -SUCCESS_MARKER.length) };
}

export function startsJob(route: Route): route is JobRoute {
  return 'import' in route;
}

/** How long to wait for more uploads after one on this route. */
export function quietMsOf(route: JobRoute): number {
  return route.kind === 'marker' ? 0 : route.import.config.trigger.quietMs;
}
