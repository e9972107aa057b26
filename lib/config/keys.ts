import { z } from 'zod';
import { parseAddresses } from './addresses.ts';
import { MAX_CHUNK_BYTES } from './cross-checks.ts';
import {
  byteSize,
  durationMs,
  flag,
  name,
  oneOf,
  own,
  parsed,
  secret,
  text,
  timeZone,
  wholeNumber,
} from './key-types.ts';
import { ACTIONS } from './model.ts';
import { KIB, MIB } from './units.ts';

/** What nebula-importer uses when one of these keys is absent or 0. */
export const DEFAULTS = { batch: 128, concurrencyPerAddress: 10, retryInitialMs: 1000, statsIntervalMs: 10_000 };

const NO_EFFECT = 'Tunes nebula-importer, and has no effect here.';
const PROPERTY_TYPE =
  /^(bool|int(8|16|32|64)?|float|double|string|fixed_string\(\d+\)|date|time|datetime|timestamp|duration|geography(\((point|linestring|polygon)\))?)$/;

const position = wholeNumber(0, 999_999);
const index = position.optional().describe('The column, counted from 0.');
const column = own(name.optional().describe('The column, by its name in the header.'));
const omitEmpty = own(
  flag.optional().describe('An empty cell leaves the property out of the write. On for UPSERT and UPDATE_ONLY.'),
);
const formatKeys = {
  decimal: own(z.enum(['.', ','], '"." or ","').optional().describe('The decimal mark of numbers.')),
  timeZone: own(timeZone.optional().describe("The zone of times that have no offset. By default the server's.")),
};

const client = z.object({
  version: oneOf(['v3']).default('v3').describe('The major version of NebulaGraph.'),
  address: parsed(parseAddresses, 'host:port, or several joined by commas')
    .prefault('127.0.0.1:9669')
    .describe('The graphd servers: host:port, joined by commas.'),
  user: text.default('root').describe('The user to log in as.'),
  password: text.optional().describe("The user's password. Best read from the environment."),
  concurrencyPerAddress: wholeNumber(0, 1024)
    .default(DEFAULTS.concurrencyPerAddress)
    .describe('Connections to each address.'),
  retryInitialInterval: durationMs.prefault('1s').describe("The wait before a statement's first retry."),
  retry: z.number('a number').optional().describe(NO_EFFECT),
  reconnectInitialInterval: durationMs.optional().describe(NO_EFFECT),
  ssl: z
    .object({
      enable: flag.default(false).describe('Connect with TLS.'),
      caPath: text.optional().describe('The authority that signed the server certificate.'),
      certPath: text.optional().describe('The client certificate.'),
      keyPath: text.optional().describe("The client certificate's key."),
      insecureSkipVerify: flag.default(false).describe('Accept any server certificate.'),
    })
    .prefault({})
    .describe('TLS.'),
});

const hooks = z.array(
  z.object({
    statements: z.array(text).default([]).describe('nGQL. Each item is sent as one request.'),
    wait: durationMs.prefault('0s').describe('A pause after the statements.'),
  }),
);

const manager = z.object({
  spaceName: name.describe('The graph space to load.'),
  batch: wholeNumber(0).default(DEFAULTS.batch).describe('The most rows in one request.'),
  statsInterval: durationMs.prefault('10s').describe('The time between progress lines.'),
  readerConcurrency: z.number('a number').optional().describe(NO_EFFECT),
  importerConcurrency: z.number('a number').optional().describe(NO_EFFECT),
  hooks: z
    .object({
      before: hooks.default([]).describe('Run in order before the load.'),
      after: hooks.default([]).describe('Run in order after the load.'),
    })
    .prefault({})
    .describe('Statements to run around the load.'),
});

const log = z.object({
  level: oneOf(['DEBUG', 'INFO', 'WARN', 'ERROR', 'PANIC', 'FATAL'])
    .default('INFO')
    .describe('The least level logged.'),
  console: flag.default(true).describe('Log to the terminal.'),
  files: z.array(name).default([]).describe('Files to log to.'),
  fields: z
    .array(z.object({ key: name.describe("The field's name."), value: text.default('').describe("The field's text.") }))
    .default([])
    .describe('Added to every log line.'),
});

const id = z.object({
  type: oneOf(['INT', 'INT64', 'STRING']).optional().describe("The id's type. By default the space's."),
  index,
  column,
  concatItems: z
    .array(z.union([position, text, z.strictObject({ column: own(name.describe('A name in the header.')) })]))
    .default([])
    .describe('Parts to join: a number is a column, and anything else is text.'),
  function: oneOf(['hash']).optional().describe("Replaces the text with NebulaGraph's hash() of it."),
});

const property = z.object({
  name: name.describe("The property's name in the schema."),
  type: parsed((written) => {
    const type = written.toLowerCase().replaceAll(' ', '');
    if (type === '') return type;
    return PROPERTY_TYPE.test(type) ? type.replace(/^int$/, 'int64') : undefined;
  }, 'bool, int, float, double, string, date, time, datetime, timestamp, duration or geography')
    .optional()
    .describe("The property's type. The schema decides."),
  index,
  column,
  nullable: flag.default(false).describe('Turns on nullValue, the alternatives and defaultValue.'),
  nullValue: text.optional().describe('The cell text that means NULL. By default an empty cell.'),
  alternativeIndices: z.array(position).default([]).describe('Columns to try in order while the value is NULL.'),
  alternativeColumns: own(z.array(name).default([]).describe('The same by name, tried after alternativeIndices.')),
  defaultValue: text.nullable().optional().describe('Read in place of a cell that is still NULL.'),
  omitEmpty,
  ...formatKeys,
  pattern: own(name.optional().describe("How dates and times are spelt, in Java's letters, such as dd/MM/yyyy.")),
  unit: own(oneOf(['s', 'ms', 'us', 'ns']).optional().describe('What a number in a timestamp or datetime counts.')),
});

const mappingKeys = {
  mode: oneOf(ACTIONS).default('INSERT').describe('What a row does to the graph.'),
  label: own(
    z
      .strictObject({
        index,
        column,
        minus: own(
          oneOf(['DELETE', 'DELETE_VERTEX', 'DELETE_VERTEX_WITH_EDGES'])
            .default('DELETE')
            .describe('What a row marked - does.'),
        ),
      })
      .optional()
      .describe('A column of + and -, which write and delete.'),
  ),
  filter: z
    .object({ expr: text.optional().describe('A condition on the cells, such as Record[1] == "a".') })
    .optional()
    .describe('Keeps only some rows for this mapping.'),
  props: z.array(property).optional().describe('The properties to write. By default those that the header names.'),
  omitEmpty,
  ignoreExistedIndex: flag.default(false).describe('Adds IGNORE_EXISTED_INDEX, which leaves stale index entries.'),
};

const tag = z.object({ name: name.describe('The tag.'), id: id.describe("The vertex's id."), ...mappingKeys });

const edge = z.object({
  name: name.describe('The edge type.'),
  src: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge starts.'),
  dst: z.object({ id: id.describe("The vertex's id.") }).describe('Where the edge ends.'),
  rank: z.object({ index, column }).optional().describe("The column of the edge's rank. Without it the rank is 0."),
  ...mappingKeys,
});

const csv = z.object({
  delimiter: text.optional().describe('What separates cells, of any length. By default a comma.'),
  comment: text.nullable().optional().describe('Lines that start with this character are skipped.'),
  withHeader: flag.optional().describe('Each file starts with a header. On by default where columns are named.'),
  lazyQuotes: flag.default(false).describe('A quote may stand undoubled in a quoted cell.'),
  quotes: own(flag.default(true).describe('False makes every quote plain text.')),
  backslashEscapes: own(flag.default(false).describe('A backslash escapes the next character.')),
  trim: own(flag.default(false).describe('Drops the spaces around each cell.')),
  maxRecordBytes: own(
    byteSize(1, 64 * MIB, 'from 1 byte to 64MiB')
      .prefault('1MiB')
      .describe('The longest record.'),
  ),
  ...formatKeys,
});

export const REMOTE_SOURCES = ['s3', 'oss', 'gcs', 'ftp', 'sftp', 'hdfs'] as const;
const remote = secret(z.unknown().optional().describe('A remote source, which is refused.'));

const source = z.object({
  path: name.optional().describe("A file or wildcard, from the config's folder."),
  batch: wholeNumber(0).optional().describe("The most rows in one request. By default the manager's."),
  csv: csv.prefault({}).describe('How the files are written.'),
  tags: z.array(tag).default([]).describe('The tags that each row gives.'),
  edges: z.array(edge).default([]).describe('The edges that each row gives.'),
  s3: remote,
  oss: remote,
  gcs: remote,
  ftp: remote,
  sftp: remote,
  hdfs: remote,
});

const budget = wholeNumber(0).optional();
const PERCENT = 'a number from 0 to 100';

const settings = z.strictObject({
  maxBadEntries: own(budget.describe('Stop if more rows than this are bad.')),
  maxDuplicateVertexIds: own(budget.describe('Stop if more vertex ids than this are repeated.')),
  maxOrphanEdges: own(budget.describe('Stop if more edges than this lack an end.')),
  maxErrors: own(budget.describe('Stop if more rows than this are rejected, for any reason.')),
  orphanEdges: own(
    oneOf(['write', 'reject', 'ignore']).optional().describe('What to do with an edge that lacks an end.'),
  ),
  dryRun: own(flag.default(false).describe('Report on the load, and write nothing.')),
  only: own(oneOf(['vertices', 'edges']).optional().describe('Load one kind only.')),
  requireEmptySpace: own(flag.default(false).describe('Refuse a space that holds data.')),
  clearSpace: own(flag.default(false).describe("Delete the space's data first, once the budgets have passed.")),
  verifyPercent: own(
    z.number(PERCENT).min(0, PERCENT).max(100, PERCENT).default(0).describe('The share of written rows to read back.'),
  ),
  chunkSize: own(
    byteSize(1, MAX_CHUNK_BYTES, 'from 1 byte to 256MiB').optional().describe('How much of a file one task takes.'),
  ),
  maxStatementBytes: own(
    byteSize(KIB, 4_000_000, 'from 1KiB to 4000000').prefault('1MiB').describe('The most bytes in one request.'),
  ),
  maxRowsPerSecond: own(wholeNumber(1).optional().describe("A cap on the whole job's rate of writing.")),
  ...formatKeys,
});

const trigger = z.strictObject({
  prefix: own(
    parsed((written) => written.split('/').filter(Boolean).join('/') || undefined, 'a folder of the drop bucket')
      .optional()
      .describe("The folder of the drop bucket that this import owns. By default the import's name."),
  ),
  waitForSuccess: own(flag.default(false).describe('Start only when a _SUCCESS file arrives.')),
  quiet: own(durationMs.prefault('10s').describe('Start once no file has arrived for this long.')),
});

/** The one definition of a config's keys. */
export const configKeys = z.object({
  client: secret(client.prefault({}).describe('How to reach NebulaGraph.')),
  manager: manager.describe('The space, and what runs around the load.'),
  log: log.prefault({}).describe('Logging.'),
  sources: z.array(source).describe('The files, and how their rows become vertices and edges.'),
  settings: own(settings.prefault({}).describe('Budgets, guards and limits.')),
  trigger: own(trigger.prefault({}).describe('How uploads to the drop bucket start a job.')),
});

export type ConfigKeys = z.output<typeof configKeys>;
export type SourceKeys = z.output<typeof source>;
export type TagKeys = z.output<typeof tag>;
export type EdgeKeys = z.output<typeof edge>;
export type IdKeys = z.output<typeof id>;
export type PropertyKeys = z.output<typeof property>;
