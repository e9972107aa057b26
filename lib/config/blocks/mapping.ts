import { ConfigError } from '../../base/errors.ts';
import { quote } from '../../base/quote.ts';
import type { Diagnostics } from '../diagnostics.ts';
import { parseFilter } from '../filter.ts';
import {
  type Column,
  formatOver,
  isDelete,
  type MappedValue,
  type Mapping,
  type NameFrom,
  type NullSettings,
  omitsEmptyByDefault,
  type PropertyMapping,
  type ValueFormat,
  type ValuePart,
} from '../model.ts';
import type { Translation } from '../translation.ts';
import { idNamesColumn, toId, toRank } from './id.ts';
import { actionOf, type EdgeKeys, type PropertyKeys, type TagKeys } from './mapping-keys.ts';
import { toCodeRef, toTransforms } from './transform.ts';
import { namesColumn, refuseRivals, toColumn } from './value.ts';

const NULL_KEYS = ['nullValue', 'alternativeIndices', 'alternativeColumns', 'defaultValue'] as const;

type MappingKeys = TagKeys | EdgeKeys;

export interface SourceContext extends Translation {
  readonly time?: PropertyMapping;
  readonly withHeader: boolean;
  readonly format: ValueFormat;
}

/** With a made-up id, nothing shows whether columns go by position, and every bare property would read the first. */
export function impliesNames(keys: MappingKeys): boolean {
  if (!('id' in keys) || isDelete(actionOf(keys))) return false;
  const { generate, template } = keys.id;
  const isMadeUp = generate !== undefined || template?.every((part) => !('column' in part)) === true;
  const isBare = ({ index, value, template, generate }: NonNullable<MappingKeys['props']>[number]): boolean =>
    (index ?? value ?? template ?? generate) === undefined;
  return isMadeUp && (keys.props?.some(isBare) ?? true);
}

/** Whether a mapping picks some column by its name, and so needs a header. */
export function namesColumns(keys: MappingKeys): boolean {
  if (keys.function) return false;
  const ids = 'id' in keys ? [keys.id] : [keys.src.id, keys.dst.id];
  const props = keys.props ?? [];
  const names = [keys, ...props].map(({ nameFrom }) => nameFrom);
  const pickers = [...names, ...props, keys.label, keys.each, 'rank' in keys ? keys.rank : undefined];
  const filter = tryFilter(keys);
  return (
    pickers.some((picker) => picker?.column !== undefined) ||
    ids.some(idNamesColumn) ||
    props.some(
      (property) => property.alternativeColumns.length + property.columns.length > 0 || namesColumn(property.template),
    ) ||
    filter.columns.some((column) => typeof column === 'string')
  );
}

function tryFilter({ filter }: MappingKeys): { columns: readonly Column[]; mistake?: string } {
  try {
    return filter?.expr ? parseFilter(filter.expr) : { columns: [] };
  } catch (error) {
    if (error instanceof ConfigError) return { columns: [], mistake: error.message };
    throw error;
  }
}

export function toMapping(keys: MappingKeys, source: SourceContext): Mapping {
  const { diagnostics } = source;
  checkMapping(keys, source);
  const common = {
    ...toName(keys, diagnostics),
    action: actionOf(keys),
    isDefaultAction: keys.mode === undefined || undefined,
    isUnique: keys.unique || undefined,
    label: keys.label && { column: toColumn(keys.label, diagnostics) ?? 0, minus: keys.label.minus },
    filter: keys.filter?.expr || undefined,
    props: toProperties(keys, source),
    time: isDelete(actionOf(keys)) ? undefined : source.time,
    each: keys.each && {
      column: toColumn(keys.each, diagnostics) ?? 0,
      separator: keys.each.separator,
      json: keys.each.json,
    },
    function: keys.function ? toCodeRef(keys.function, diagnostics.lineOf(keys, 'function'), source) : undefined,
    ignoreExistedIndex: keys.ignoreExistedIndex,
    expireSeconds: keys.expireSeconds,
  };
  const mapping: Mapping =
    'id' in keys
      ? { kind: 'vertex', ...common, id: toId(keys.id, source) }
      : {
          kind: 'edge',
          ...common,
          src: toId(keys.src.id, source),
          dst: toId(keys.dst.id, source),
          rank: keys.rank && toRank(keys.rank, diagnostics),
        };
  diagnostics.place(mapping, diagnostics.lineOf(keys, keys.label ? 'label' : 'mode'));
  return mapping;
}

function checkMapping(keys: MappingKeys, { diagnostics, withHeader }: SourceContext): void {
  const { label, filter, props } = keys;
  const mode = actionOf(keys);
  const refuse = (block: object, key: string, message: string): void =>
    diagnostics.mistake(diagnostics.lineOf(block, key), message);

  const { mistake } = tryFilter(keys);
  if (filter && mistake) refuse(filter, 'expr', mistake);
  if (filter && filter.expr === undefined && !diagnostics.isWritten(filter, 'expr')) {
    refuse(keys, 'filter', 'the filter has no expr; add one, or remove the filter');
  }
  if ((mode === 'UPDATE' || mode === 'UPDATE_ONLY') && (props ? props.length === 0 : !withHeader)) {
    refuse(keys, 'mode', `${mode} of ${quote(keys.name ?? '')} has nothing to set; list its props`);
  }
  if (!props && withHeader && !isDelete(mode) && keys.omitEmpty === !omitsEmptyByDefault(mode)) {
    refuse(keys, 'omitEmpty', 'omitEmpty applies to listed properties; list them under props');
  }
  if (label && !diagnostics.isWritten(label, 'index') && !diagnostics.isWritten(label, 'column')) {
    refuse(keys, 'label', 'the label names no column; add index or column');
  }
  if (keys.each && keys.each.index === undefined && keys.each.column === undefined)
    refuse(keys, 'each', 'each names no column; add index or column');
  if (keys.each) refuseRivals(keys.each, ['separator', 'json'], 'the items', diagnostics);
  if (keys.function && (keys.each ?? filter ?? label ?? keys.nameFrom)) {
    refuse(
      keys,
      'function',
      'a function decides what a row gives, so it cannot go with each, filter, label or nameFrom',
    );
  }
  if (keys.function && ('id' in keys ? [keys] : [keys.src, keys.dst]).some(({ id }) => id.optional))
    refuse(keys, 'function', 'a function decides what a row gives, so none of its ids can be optional');
  if (label && isDelete(mode)) refuse(keys, 'mode', `with a label, mode says what + writes, so it cannot be ${mode}`);
  if ('id' in keys) return;
  if (mode.startsWith('DELETE_VERTEX')) refuse(keys, 'mode', `${mode} is for tags; use DELETE for an edge`);
  if (label && label.minus !== 'DELETE') refuse(label, 'minus', `${label.minus} is for tags; use DELETE for an edge`);
}

/** A name is written, or comes from a cell. */
function toName(keys: MappingKeys | PropertyKeys, diagnostics: Diagnostics): { name: string; nameFrom?: NameFrom } {
  const { name = '', nameFrom } = keys;
  refuseRivals(keys, ['name', 'nameFrom'], 'the name', diagnostics);
  if (!nameFrom) {
    if (keys.name === undefined && !diagnostics.isRefused(keys, 'name') && !diagnostics.isRefused(keys, 'nameFrom')) {
      const what = 'id' in keys ? 'The tag' : 'src' in keys ? 'The edge type' : "The property's name in the schema";
      diagnostics.mistake(diagnostics.lineOf(keys, 'name'), `name is missing; add it. ${what}.`);
    }
    return { name };
  }
  const { index: _index, column: _column, ...rest } = nameFrom;
  if (!diagnostics.isWritten(nameFrom, 'index') && !diagnostics.isWritten(nameFrom, 'column')) {
    diagnostics.mistake(diagnostics.lineOf(keys, 'nameFrom'), 'nameFrom names no column; add index or column');
  }
  return { name: '', nameFrom: { ...rest, column: toColumn(nameFrom, diagnostics) ?? 0 } };
}

function toValue(keys: PropertyKeys, fallback: Column, source: Translation): MappedValue {
  const { diagnostics } = source;
  const column = toColumn(keys, diagnostics) ?? fallback;
  refuseRivals(
    keys,
    [keys.column ? 'column' : 'index', 'value', 'template', 'generate', 'columns'],
    'the value',
    diagnostics,
  );
  const transforms = [...toTransforms(keys.transform, source), ...(keys.pattern?.transforms ?? [])];
  const backwards = keys.exportTransform.length > 0 ? toTransforms(keys.exportTransform, source) : undefined;
  const listed = keys.columns.length > 0 ? keys.columns.map((column) => ({ column })) : undefined;
  const constant = keys.value === undefined ? undefined : [{ text: keys.value }];
  const picked: ValuePart[] | undefined = keys.generate
    ? [{ variable: keys.generate }]
    : (constant ?? keys.template ?? listed);
  return { parts: picked ?? [{ column }], joinAs: listed && 'list', asText: picked && true, transforms, backwards };
}

function toProperties(keys: MappingKeys, source: SourceContext): PropertyMapping[] | undefined {
  // A delete reads no property, so a bad cell in one must not reject its row.
  if (isDelete(actionOf(keys))) return [];
  if (!keys.props) return source.withHeader ? undefined : [];
  const { diagnostics, format } = source;
  const lines = new Map<string, number>();
  return keys.props.map((property) => {
    const { name, nameFrom } = toName(property, diagnostics);
    const line = diagnostics.lineOf(property, 'name');
    if (name !== '' && lines.has(name)) {
      diagnostics.mistake(line, `the property ${quote(name)} is already mapped on line ${lines.get(name)}; keep one`);
    } else lines.set(name, line);
    return {
      name,
      nameFrom,
      type: property.type || undefined,
      value: toValue(property, source.withHeader && !nameFrom ? name : 0, source),
      nulls: toNulls(property, format.nullValue, diagnostics),
      omitEmpty: property.omitEmpty ?? keys.omitEmpty ?? omitsEmptyByDefault(actionOf(keys)),
      format: {
        ...formatOver(property, format),
        pattern: property.pattern?.pattern,
        unit: property.unit,
      },
    };
  });
}

function toNulls(keys: PropertyKeys, ofSource: string | undefined, diagnostics: Diagnostics): NullSettings | undefined {
  const given = NULL_KEYS.find((key) => keys[key]?.length);
  if (given && keys.nullable === false) {
    diagnostics.mistake(diagnostics.lineOf(keys, given), `${given} has no effect with nullable: false; remove one`);
  }
  if (!(keys.nullable ?? (given ?? ofSource) !== undefined)) return undefined;
  return {
    marker: keys.nullValue ?? ofSource ?? '',
    alternatives: [...keys.alternativeIndices, ...keys.alternativeColumns],
    defaultValue: keys.defaultValue ?? undefined,
  };
}
