import { printable } from '../../base/quote.ts';
import type { ClientSettings } from '../../config/model.ts';
import type { SpaceSchema } from '../../nebula/schema.ts';
import { type DraftLine, type DraftMapping, type DraftSource, guess } from './draft.ts';
import { type ConfigBlock, type Evidence, Variable } from './tables.ts';

export interface DraftConfig {
  readonly space?: string;
  readonly client: ClientSettings;
  readonly live?: SpaceSchema;
  readonly sources: readonly DraftSource[];
  /** What was left out, and why. */
  readonly omissions: readonly string[];
  readonly settings: readonly DraftLine[];
  readonly schemaPath: string;
}

export function renderConfig(config: DraftConfig): string {
  const { space, client, live, sources, omissions, settings, schemaPath } = config;
  const idType = live?.idType.kind === 'string' ? `text of up to ${live.idType.maxBytes} bytes` : 'integers';
  const lines = [
    `# yaml-language-server: $schema=${schemaPath}`,
    '# Save this in the current folder, where its paths start, and check each line that is marked as a guess.',
    '# Then: graphdrop run --config FILE --dry-run',
    '# A later run only adds and overwrites, even with "loader: roll", so a row whose foreign key changes keeps its old edge.',
    '# To mirror changed and deleted rows, add "loader: swap" before the first run, and load all the data each time.',
    ...overview(sources, omissions).map((line) => `# ${printable(line)}`.trimEnd()),
    'client:',
    noted(`  address: ${scalar(client.addresses.join())}`, { reason: 'the password comes from NEBULA_PASSWORD' }),
    `  user: ${scalar(client.user)}`,
    'manager:',
    noted(
      `  spaceName: ${scalar(space ?? 'graph')}`,
      space === undefined ? guess('no space was named') : live && { reason: `its ids are ${idType}` },
    ),
    ...(settings.length > 0 ? ['settings:', ...indented(settings.flatMap(keyLines))] : []),
    'sources:',
    ...indented(sources.flatMap(sourceLines)),
  ];
  return `${lines.join('\n')}\n`;
}

function overview(sources: readonly DraftSource[], omissions: readonly string[]): string[] {
  const mappings = sources.flatMap((source) => source.mappings);
  const tags = mappings.filter(({ kind }) => kind === 'vertex').map(({ name }) => name);
  const edges = mappings
    .filter(({ kind }) => kind === 'edge')
    .map(({ name, ends: [from = '', to = ''] = [] }) => `(${from})-[${name}]->(${to})`);
  const listed = (title: string, items: readonly string[]): string[] =>
    items.length > 0 ? ['', `${title}:`, ...indented([...new Set(items)])] : [];
  return [...listed('Tags', tags), ...listed('Edges', edges), ...listed('Left out', omissions)];
}

function sourceLines({ origin, notes, mappings }: DraftSource): string[] {
  const listed = (key: string, kind: DraftMapping['kind']): string[] => {
    const own = mappings.filter((mapping) => mapping.kind === kind);
    return own.length > 0 ? [`${key}:`, ...indented(own.flatMap(mappingLines))] : [];
  };
  return [
    ...notes.map((note) => `# ${printable(note)}`),
    ...asItem([...pairs(origin), ...listed('tags', 'vertex'), ...listed('edges', 'edge')]),
  ];
}

function mappingLines({ name, evidence, lines, props }: DraftMapping): string[] {
  const isSet = ({ keys }: DraftLine): boolean => pairs(keys).length > 0;
  const propertyLine = (prop: DraftLine): string =>
    isSet(prop) ? noted(`- ${flow(prop.keys)}`, prop.evidence) : noted('', prop.evidence).trimStart();
  return asItem([
    noted(`name: ${scalar(name)}`, evidence),
    ...lines.flatMap(keyLines),
    props.some(isSet) ? 'props:' : 'props: []',
    ...indented(props.map(propertyLine)),
  ]);
}

function keyLines({ keys, evidence }: DraftLine): string[] {
  return pairs(keys).map((line, at) => noted(line, at === 0 ? evidence : undefined));
}

function pairs(block: ConfigBlock): string[] {
  return Object.entries(block).flatMap(([key, value]) => {
    const text = value === undefined ? undefined : flow(value);
    return text === undefined ? [] : `${key}: ${text}`;
  });
}

/** Undefined for a block with no key. */
function flow(value: NonNullable<ConfigBlock[string]>): string | undefined {
  if (typeof value !== 'object') return typeof value === 'string' ? scalar(value) : String(value);
  if (value instanceof Variable) return `"\${${value.name}}"`;
  if (Array.isArray(value)) return `[${value.map(scalar).join(', ')}]`;
  const inner = pairs(value as ConfigBlock);
  return inner.length > 0 ? `{ ${inner.join(', ')} }` : undefined;
}

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function asItem([first, ...rest]: readonly string[]): string[] {
  return [`- ${first}`, ...indented(rest)];
}

function noted(line: string, evidence: Evidence | undefined): string {
  return evidence?.reason ? `${line} # ${evidence.isGuess ? 'GUESS: ' : ''}${printable(evidence.reason)}` : line;
}

/** The escapes of JSON and of `printable` are YAML's too. */
function scalar(text: string): string {
  const isPlain = /^(?!(null|true|false)$)[a-z_][\w./-]*$/i.test(text);
  return isPlain ? text : printable(JSON.stringify(text.split('${').join('$${')));
}
