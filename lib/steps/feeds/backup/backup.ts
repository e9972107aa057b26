import { HAND_OVER, type TaskContext } from '../../../engine/context.ts';
import type { Results } from '../../../engine/task.ts';
import { containedPath, failFolder } from '../../../sources/match.ts';
import type { JobFile, JobInputs } from '../../plan.ts';
import { failDataName, timeFolderOf } from '../../settle/fail-data.ts';
import { readJson } from '../../shared/work-files.ts';
import { objectOpener } from '../../stage/object-bytes.ts';
import { originalText } from '../../stage/originals.ts';
import type { Listing } from '../../stage/staging.ts';

/** Copies a run of the loaded objects to the archive, laid out as fail data is, so that a repair loads them again. */
export async function backup(context: TaskContext<'backup'>): Promise<Results['backup'] | typeof HAND_OVER> {
  const { host, job, store, spec } = context;
  const { import: config, files } = await readJson<JobInputs>(store, spec.jobInputs);
  const { objects, spareHeaders = 0 } = await readJson<Listing>(store, spec.listing);
  const archive = await host.archive(config.policy?.backup ?? '');
  const open = objectOpener(host, config.sources);
  const byObject = new Map<string, JobFile[]>();
  for (const file of files) {
    const id = idOf({ ...file, name: file.staged?.within?.container ?? file.name });
    if (!byObject.get(id)?.push(file)) byObject.set(id, [file]);
  }
  for (let next = context.previous?.next ?? spec.first; next <= spec.last; next++) {
    const object = objects[next];
    const own = byObject.get(idOf(object)) ?? [];
    const keep = (name: string, body: AsyncIterable<Buffer>): Promise<void> =>
      archive.write(`${job}/${failFolder(object.source)}/${containedPath(name)}`, body);
    // A remote object may have changed since, so what the job read is what counts.
    if (object.isRemote) for (const file of own) await keep(failDataName(file), originalText(store, file));
    else if (next < objects.length - spareHeaders)
      await keep(timeFolderOf({ ...own[0], name: object.name }) + object.name, (await open(object)).stream());
    context.reached({ next: next + 1 });
    if (next < spec.last && context.shouldStop()) return HAND_OVER;
  }
  return { next: spec.last + 1 };
}

function idOf({ source, name, version = '' }: { source: number; name: string; version?: string }): string {
  return `${source}/${version}/${name}`;
}
