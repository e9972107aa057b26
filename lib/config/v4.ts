import { resolve } from 'node:path';
import { settingsConflicts } from './cross-checks.ts';
import type { Findings } from './findings.ts';
import { type ConfigKeys, DEFAULTS, REMOTE_SOURCES, type SourceKeys } from './keys.ts';
import type { CsvSettings, Hook, Import, Settings, Source, TlsSettings } from './model.ts';
import { quote } from './quote.ts';
import { namesColumns, toMapping } from './v4-mapping.ts';

const MAX_MAPPINGS = 1000;
const KINDS = { vertices: 'vertex', edges: 'edge' } as const;

/** Turns nebula-importer v4's keys, and graphdrop's own, into an import. What is wrong goes to `findings`. */
export function toImport(keys: ConfigKeys, folder: string, findings: Findings): Import {
  const { client, manager, trigger } = keys;
  if (keys.sources.length === 0 && findings.isWritten(keys, 'sources')) {
    findings.mistake(
      findings.lineOf(keys, 'sources'),
      'there is no source; list one, with its path and its tags or edges',
    );
  }
  const config: Import = {
    space: manager.spaceName,
    client: {
      addresses: client.address,
      user: client.user || 'root',
      connectionsPerAddress: client.concurrencyPerAddress || DEFAULTS.concurrencyPerAddress,
      retryInitialMs: client.retryInitialInterval || DEFAULTS.retryInitialMs,
      tls: toTls(client.ssl, folder, findings),
    },
    hooks: { before: manager.hooks.before.map(toHook), after: manager.hooks.after.map(toHook) },
    sources: keys.sources.map((source) => toSource(source, keys, findings)),
    settings: toSettings(keys.settings),
    trigger: { prefix: trigger.prefix, waitForSuccess: trigger.waitForSuccess, quietMs: trigger.quiet },
  };
  for (const { at, message } of settingsConflicts(config)) {
    findings.mistake(typeof at === 'string' ? findings.lineOf(keys.settings, at) : findings.lineOf(at), message);
  }
  return config;
}

function toTls(ssl: ConfigKeys['client']['ssl'], folder: string, findings: Findings): TlsSettings | undefined {
  const [caPath, certPath, keyPath] = [ssl.caPath, ssl.certPath, ssl.keyPath].map((path) =>
    path ? resolve(folder, path) : undefined,
  );
  if (!ssl.enable) {
    if ((caPath || certPath) && !findings.isWritten(ssl, 'enable')) {
      findings.mistake(findings.lineOf(ssl), 'ssl names certificates but is off; add enable: true, or enable: false');
    }
    return undefined;
  }
  if (!certPath !== !keyPath) findings.mistake(findings.lineOf(ssl), 'certPath and keyPath go together; give both');
  return { caPath, certPath, keyPath, insecureSkipVerify: ssl.insecureSkipVerify };
}

function toHook({ statements, wait }: { statements: string[]; wait: number }): Hook {
  return { statements: statements.filter((statement) => statement.trim() !== ''), waitMs: wait };
}

function toSettings(keys: ConfigKeys['settings']): Settings {
  return {
    budgets: {
      badEntries: keys.maxBadEntries,
      duplicateVertexIds: keys.maxDuplicateVertexIds,
      orphanEdges: keys.maxOrphanEdges,
      errors: keys.maxErrors,
    },
    orphanEdges: keys.orphanEdges,
    dryRun: keys.dryRun,
    only: keys.only && KINDS[keys.only],
    requireEmptySpace: keys.requireEmptySpace,
    clearSpace: keys.clearSpace,
    verifyPercent: keys.verifyPercent,
    chunkBytes: keys.chunkSize,
    maxStatementBytes: keys.maxStatementBytes,
    maxRowsPerSecond: keys.maxRowsPerSecond,
  };
}

function toSource(keys: SourceKeys, { manager, settings }: ConfigKeys, findings: Findings): Source {
  checkLocation(keys, findings);
  const mappings = [...keys.tags, ...keys.edges];
  const line = findings.lineOf(keys);
  if (mappings.length === 0) findings.mistake(line, 'this source maps nothing; list its tags or edges');
  if (mappings.length > MAX_MAPPINGS) {
    findings.mistake(line, `this source has ${mappings.length} mappings, and the most is ${MAX_MAPPINGS}; split it`);
  }
  const csv = toCsv(keys.csv, mappings.some(namesColumns), findings);
  const format = { decimal: keys.csv.decimal ?? settings.decimal, timeZone: keys.csv.timeZone ?? settings.timeZone };
  return {
    path: keys.path ?? '',
    csv,
    batchRows: keys.batch || manager.batch || DEFAULTS.batch,
    format,
    mappings: mappings.map((mapping) => toMapping(mapping, { findings, withHeader: csv.withHeader, format })),
  };
}

function checkLocation(keys: SourceKeys, findings: Findings): void {
  const advice = 'copy the files here and give their path, or upload them to the drop bucket';
  const remote = REMOTE_SOURCES.find((kind) => keys[kind]);
  if (remote) {
    findings.mistake(findings.lineOf(keys, remote), `graphdrop does not read ${remote} sources; ${advice}`);
  } else if (/^[a-z][a-z\d]+:\/\//i.test(keys.path ?? '')) {
    findings.mistake(findings.lineOf(keys, 'path'), `graphdrop does not read URLs; ${advice}`);
  } else if (keys.path === undefined) {
    findings.mistake(findings.lineOf(keys, 'path'), 'this source has no path; give a file or a wildcard');
  }
}

function toCsv(keys: SourceKeys['csv'], usesNames: boolean, findings: Findings): CsvSettings {
  const refuse = (key: string, message: string): void => findings.mistake(findings.lineOf(keys, key), message);
  const delimiter = keys.delimiter?.replaceAll('\\t', '\t') || undefined;
  const [comment, ...rest] = keys.comment ?? '';
  if (delimiter && /["\r\n]/.test(delimiter)) refuse('delimiter', 'a delimiter cannot hold a quote or a line end');
  if (delimiter?.includes('\\') && keys.backslashEscapes) {
    refuse('delimiter', 'a delimiter cannot hold a backslash while backslashEscapes is on');
  }
  if (comment && (/["\r\n]/.test(comment) || comment === (delimiter ?? ','))) {
    refuse('comment', 'a comment cannot start with a quote, a line end or the delimiter');
  }
  if (comment && rest.length > 0) {
    const message = `only the first character of comment counts: every line that starts with ${quote(comment)} is skipped`;
    findings.warn(findings.lineOf(keys, 'comment'), message);
  }
  if (usesNames && keys.withHeader === false) {
    refuse('withHeader', 'withHeader is false, but this source picks columns by name; set it to true, or use index');
  }
  const { lazyQuotes, quotes, backslashEscapes, trim, maxRecordBytes } = keys;
  const withHeader = keys.withHeader ?? usesNames;
  return { delimiter, comment, withHeader, lazyQuotes, quotes, backslashEscapes, trim, maxRecordBytes };
}
