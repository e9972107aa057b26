import type { SourceObject } from '../../../base/object-store.ts';
import { uploadId } from './inbox.ts';
import { areApart } from './upload-order.ts';

// A job of uploads that is refused before it writes is followed by one for the files that were not at fault. Where its
// message leaves that in doubt, its files are cut in two, and each part is judged by a job of its own.

/** The files for the next job, and those that are held back for the one after it. */
export interface Sequel {
  readonly objects: readonly SourceObject[];
  readonly heldBack?: readonly SourceObject[];
}

/** The names that a message blames, each with why. A line starts with one, or all its places are in one file. */
export function blamedNames(message: string, objects: readonly SourceObject[]): Map<string, string> {
  const names = [...new Set(objects.map(({ name }) => name))];
  const lines = [...new Set(message.split('\n'))];
  const blamed = new Map<string, string>();
  for (const name of names) {
    // A line about a member or a sheet keeps that one's name.
    const own = lines.flatMap((line) => {
      if (line.startsWith(`${name}: `)) return line.slice(name.length + 2);
      return line.startsWith(`${name}/`) && !names.some((other) => line.startsWith(`${other}: `)) ? line : [];
    });
    if (own.length > 0) blamed.set(name, own.join('\n'));
  }
  const cited = names.filter((name) => message.includes(` at ${name}:`) || message.includes(` at ${name}/`));
  return blamed.size === 0 && cited.length === 1 ? new Map([[cited[0], message]]) : blamed;
}

/** At the middle pause in the uploads. Had the space been idle, those on either side would not have met. */
export function cutAtPause(objects: readonly SourceObject[], quietMs: number): Sequel | undefined {
  const times = objects.map(({ modifiedAt = 0 }) => modifiedAt).sort((a, b) => a - b);
  const resumptions = times.filter((time, at) => at > 0 && areApart(times[at - 1], time, quietMs));
  if (resumptions.length === 0) return undefined;
  return cut(objects, ({ modifiedAt = 0 }) => modifiedAt < resumptions[resumptions.length >> 1]);
}

/** Before the second version of a name among the suspects, as a message does not say which version it means. */
export function cutAtNamesake(objects: readonly SourceObject[], suspects: readonly SourceObject[]): Sequel | undefined {
  const seen = new Set<string>();
  const second = suspects.find(({ key }) => seen.size === seen.add(key).size);
  if (second === undefined) return undefined;
  // No upload is in both parts, though several sources may read it.
  const early = new Set(objects.slice(0, objects.indexOf(second)).map(uploadId));
  return cut(objects, (object) => early.has(uploadId(object)));
}

function cut(objects: readonly SourceObject[], isEarly: (object: SourceObject) => boolean): Sequel {
  return { objects: objects.filter(isEarly), heldBack: objects.filter((object) => !isEarly(object)) };
}
