import { FORMS, type Form, type Import, type Source } from '../../config/model.ts';
import { columnsOf, positionsOf } from '../columns.ts';
import type { AutoSource, Description, HeaderForm } from './description.ts';
import { gremlin } from './gremlin.ts';
import { named } from './named.ts';
import { neo4j } from './neo4j.ts';
import { typed } from './typed.ts';
import { apoc, graph } from './whole-graph.ts';

/** What a file's name and header add to its source. */
export interface Derived extends Partial<Description> {
  readonly form?: Form;
}

const HEADER_FORMS: Readonly<Record<Form, HeaderForm>> = { apoc, graph, neo4j, typed, gremlin, named };

export const FORM_ADVICE: Readonly<Record<Form, string>> = {
  apoc: '_id, _labels, _start, _end and _type',
  graph: '@kind, with @node or with @source and @target',
  neo4j: ':ID, or :START_ID and :END_ID',
  typed: ':VID, or :SRC_VID and :DST_VID',
  gremlin: '~id, or ~from and ~to',
  named: 'id, or src and dst',
};

/** The form in which this record describes a file, if it does. */
export function formOf(cells: readonly string[], { auto }: Source): Form | undefined {
  return FORMS.find((form) => form === (auto?.form ?? form) && HEADER_FORMS[form].fits(cells));
}

/** Works out a file's mappings, with no schema. Returns what is wrong with its header, if anything is. */
export function derive(source: Source, fileName: string, header: readonly string[] | undefined): Derived | string {
  if (!source.auto || !header) return {};
  const form = source.auto.form ?? formOf(header, source) ?? 'named';
  const description = HEADER_FORMS[form].describe(header, source as AutoSource, fileName);
  if (typeof description === 'string') return description;
  const wanted = source.auto.time ? columnsOf(source.auto.time.value) : [];
  const missing = wanted.find((column) => typeof column === 'string' && positionsOf(column, header).length === 0);
  return missing === undefined ? { ...description, form } : `the header has no column "${missing}" for the time`;
}

/** Whether the config says where the ids are, so that a typed header need not. */
export function hasOwnIds({ auto, mappings }: Source): boolean {
  return auto?.form === 'typed' && (mappings.length > 0 || auto.id !== undefined);
}

/** Other graph databases refuse an edge that lacks an end, so a job with such a file does too. */
export function withFileDefaults(config: Import, tables: readonly Derived[]): Import {
  if (!tables.some(({ form }) => form !== undefined && form !== 'typed' && form !== 'named')) return config;
  return { ...config, settings: { ...config.settings, orphanEdges: config.settings.orphanEdges ?? 'reject' } };
}
