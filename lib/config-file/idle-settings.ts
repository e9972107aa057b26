import type { z } from 'zod';
import { quote } from '../base/quote.ts';
import type { autoKeys } from '../config/blocks/auto.ts';
import type { IdKeys } from '../config/blocks/id.ts';
import { actionOf, type EdgeKeys, type TagKeys } from '../config/blocks/mapping-keys.ts';
import type { Diagnostics } from '../config/diagnostics.ts';
import { type Input, isDelete } from '../config/model.ts';

interface SourceKeys {
  readonly csv: object;
  readonly json?: { readonly rowsField?: string };
  readonly auto?: z.output<typeof autoKeys>;
  readonly tags: readonly TagKeys[];
  readonly edges: readonly EdgeKeys[];
}

const CSV_SYNTAX = ['delimiter', 'comment', 'lazyQuotes', 'quotes', 'backslashEscapes', 'hasMeta'];
const ID_PICKERS = ['index', 'column', 'columns', 'concatItems', 'template'];
const VALUE_PICKERS = ['index', 'column', 'columns', 'value', 'template', 'generate'];

/** Refuses the settings of a source that could have no effect, and the slips that would read column 0 twice. */
export function refuseIdleSettings(keys: SourceKeys, { fileFormat, csv }: Input, diagnostics: Diagnostics): void {
  const refuse = (block: object, names: readonly string[], when: string): void => {
    for (const name of names.filter((each) => diagnostics.isWritten(block, each))) {
      diagnostics.mistake(diagnostics.lineOf(block, name), `${name} has no effect ${when}; remove it`);
    }
  };
  if (fileFormat !== undefined) {
    const when = `where the format is ${fileFormat}`;
    if (fileFormat !== 'csv') refuse(keys.csv, CSV_SYNTAX, when);
    if (fileFormat !== 'json' && keys.json) refuse(keys.json, ['rowsField'], when);
    refuse(
      keys,
      ['xml', 'thrift'].filter((block) => block !== fileFormat),
      when,
    );
  }
  const { auto } = keys;
  if (auto?.id && auto.form !== 'typed') refuse(auto.id, ID_PICKERS, "where the header gives the id's column");
  if (auto?.form && auto.form !== 'typed') refuse(auto, ['withLabel'], 'without a typed header');
  if (auto?.form && auto.form !== 'gremlin' && auto.form !== 'graph')
    refuse(auto, ['keepEdgeIdAs'], 'where edges have no ids');
  if (auto?.form && auto.form !== 'neo4j') refuse(auto, ['arrayDelimiter', 'concatIds'], "outside neo4j-admin's CSV");
  for (const mapping of [...keys.tags, ...keys.edges]) {
    if (isDelete(actionOf(mapping))) refuse(mapping, ['expireSeconds', 'omitEmpty'], 'on a delete');
    // A typed header gives the columns that the config leaves out.
    if (!auto && !mapping.function) refuseFirstColumnTwice(mapping, csv.withHeader, diagnostics);
  }
}

function refuseFirstColumnTwice(mapping: TagKeys | EdgeKeys, withHeader: boolean, diagnostics: Diagnostics): void {
  const picksNone = (block: object, pickers: readonly string[]): boolean =>
    !pickers.some((key) => diagnostics.isWritten(block, key));
  const bare = (isDelete(actionOf(mapping)) ? [] : (mapping.props ?? [])).filter(
    (property) => picksNone(property, VALUE_PICKERS) && (!withHeader || property.nameFrom),
  );
  if (bare.length > 1) {
    const names = bare.slice(0, 2).map(({ name }) => (name ? quote(name) : 'a property'));
    diagnostics.mistake(
      diagnostics.lineOf(bare[1]),
      `${names.join(' and ')} name no column, so both would read column 0; give each an index or a column`,
    );
  }
  if ('id' in mapping) return;
  // An end that is missing altogether is already reported.
  const isBare = (end: { id: IdKeys }): boolean =>
    diagnostics.isWritten(end, 'id') && picksNone(end.id, [...ID_PICKERS, 'generate']);
  if (
    isBare(mapping.dst) &&
    (isBare(mapping.src) || (mapping.src.id.index === 0 && !mapping.src.id.concatItems.length))
  ) {
    diagnostics.mistake(
      diagnostics.lineOf(mapping, 'dst'),
      'dst names no column, so both ends would read column 0; give each an index or a column',
    );
  }
}
