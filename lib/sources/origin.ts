import { z } from 'zod';
import { name, own, text } from '../config/key-types.ts';
import type { Origin } from '../config/model.ts';
import { macroMistakes, macrosIn, unknownMacros } from '../config/path-macros.ts';
import type { Translation } from '../config/translation.ts';
import { kindOf, SOURCE_KINDS } from './connectors.ts';
import { type Location, NO_PATH, SourcePlace } from './kind.ts';

const LOCAL = 'a local path';

const blockKeys: Record<string, z.ZodType> = Object.fromEntries(
  [...SOURCE_KINDS].map(([block, { keys }]) => [block, keys]),
);

/** The keys of a source that say where its bytes are. */
export const originKeys = z.object({
  path: name.optional().describe("A file or wildcard, from the config's folder, or the URL of a remote source."),
  macros: own(z.record(text, z.array(text)).optional().describe("The values of the path's own macros, by name.")),
  ...blockKeys,
});

type OriginKeys = z.output<typeof originKeys>;

/** `position` is the source's, counted from 0. */
export function toOrigin(keys: OriginKeys, position: number, translation: Translation): Origin {
  const place = new SourcePlace(keys, position + 1, translation);
  const { path, remote, template = path, ...rest } = locate(keys, place);
  if (path === '') return { path };

  const parameters = Object.entries(translation.parameters).map(([name, value]): [string, string[]] => [name, [value]]);
  const used = macrosIn({ path: template, macros: Object.fromEntries(parameters) });
  const entries = [...Object.entries(keys.macros ?? {}), ...parameters.filter(([name]) => used.includes(name))].map(
    ([name, values]) => [name.toLowerCase(), [...new Set(values)]],
  );
  const macros = entries.length > 0 ? Object.fromEntries(entries) : undefined;
  if (macros && Object.keys(macros).length < entries.length) {
    place.refuseSource('macros', 'two macros or parameters have one name, as letter case does not count; rename one');
  }
  for (const mistake of macroMistakes({ path: template, macros })) place.refuseSource('path', mistake);
  const { diagnostics } = translation;
  for (const word of unknownMacros({ path: template && path, macros })) {
    diagnostics.warn(
      diagnostics.lineOf(keys, 'path'),
      `${word} is no macro, so it is read as it stands; list it in macros`,
    );
  }
  return { ...rest, path, macros, remote, isStream: remote && kindOf(remote).isStream };
}

function locate(keys: Readonly<Record<string, unknown>>, place: SourcePlace): Location {
  const { path } = place;
  const written = Object.keys(blockKeys).filter((block) => keys[block]);
  const [block, other] = new Set(path === undefined ? written : [blockOfPath(path), ...written]);
  if (other) return place.refuseSource(other, `this source is both ${block} and ${other}; a source reads one place`);
  if (block === undefined) return place.refuseSource('path', NO_PATH);
  if (block === LOCAL) return { path: path as string };
  const advice = 'copy the files here and give their path, or put them in a bucket or behind an http(s) URL';
  return (
    SOURCE_KINDS.get(block)?.locate(keys[block], place) ??
    place.refuseSource(written[0] ?? 'path', `graphdrop does not read ${block} sources; ${advice}`)
  );
}

function blockOfPath(path: string): string {
  const scheme = /^\s*([a-z][a-z\d]+):\/\//i.exec(path)?.[1].toLowerCase();
  const kinds = [...SOURCE_KINDS];
  const found =
    kinds.find(([, kind]) => kind.claims?.(path)) ?? kinds.find(([, kind]) => scheme && kind.schemes?.includes(scheme));
  return found?.[0] ?? scheme ?? LOCAL;
}
