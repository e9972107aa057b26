import { ConfigError } from '../config-error.ts';
import { parseFilter } from '../filter.ts';
import type { Findings } from '../findings.ts';
import {
  type Column,
  isDelete,
  type Mapping,
  type NameFrom,
  type NullSettings,
  omitsEmptyByDefault,
  type Part,
  type PropertyMapping,
  type ValueFormat,
} from '../model.ts';
import { quote } from '../quote.ts';
import type { Translation } from '../translation.ts';
import { idNamesColumn, toId, toRank } from './id.ts';
import type { EdgeKeys, PropertyKeys, TagKeys } from './mapping-keys.ts';
import { toCodeRef, toTransforms } from './transform.ts';
import { namesColumn, refuseRivals, toColumn } from './value.ts';

type MappingKeys = TagKeys | EdgeKeys;

export interface SourceContext extends Translation {
  readonly time?: PropertyMapping;
  readonly withHeader: boolean;
  readonly format: ValueFormat;
}

/** With a made-up id, nothing shows whether columns go by position, and every bare property would read the first. */
export function impliesNames(keys: MappingKeys): boolean {
  if (!('id' in keys) || isDelete(keys.mode)) return false;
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
  const { findings } = source;
  checkMapping(keys, source);
  const common = {
    ...toName(keys, findings),
    action: keys.mode,
    label: keys.label && { column: toColumn(keys.label, findings) ?? 0, minus: keys.label.minus },
    filter: keys.filter?.expr || undefined,
    props: toProperties(keys, source),
    time: isDelete(keys.mode) ? undefined : source.time,
    each: keys.each && {
      column: toColumn(keys.each, findings) ?? 0,
      separator: keys.each.separator,
      json: keys.each.json,
    },
    function: keys.function ? toCodeRef(keys.function, findings.lineOf(keys, 'function'), source) : undefined,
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
          ...toRank(keys.rank, findings),
        };
  findings.place(mapping, findings.lineOf(keys, keys.label ? 'label' : 'mode'));
  return mapping;
}

function checkMapping(keys: MappingKeys, { findings, withHeader }: SourceContext): void {
  const { mode, label, filter, props } = keys;
  const refuse = (block: object, key: string, message: string): void =>
    findings.mistake(findings.lineOf(block, key), message);

  const { mistake } = tryFilter(keys);
  if (filter && mistake) refuse(filter, 'expr', mistake);
  if (filter && filter.expr === undefined && !findings.isWritten(filter, 'expr')) {
    refuse(keys, 'filter', 'the filter has no expr; add one, or remove the filter');
  }
  if ((mode === 'UPDATE' || mode === 'UPDATE_ONLY') && (props ? props.length === 0 : !withHeader)) {
    refuse(keys, 'mode', `${mode} of ${quote(keys.name ?? '')} has nothing to set; list its props`);
  }
  if (!props && withHeader && !isDelete(mode) && keys.omitEmpty === !omitsEmptyByDefault(mode)) {
    refuse(keys, 'omitEmpty', 'omitEmpty applies to listed properties; list them under props');
  }
  if (label && !findings.isWritten(label, 'index') && !findings.isWritten(label, 'column')) {
    refuse(keys, 'label', 'the label names no column; add index or column');
  }
  if (keys.each && keys.each.index === undefined && keys.each.column === undefined)
    refuse(keys, 'each', 'each names no column; add index or column');
  if (keys.each) refuseRivals(keys.each, ['separator', 'json'], 'the items', findings);
  if (keys.function && (keys.each ?? filter ?? label ?? keys.nameFrom)) {
    refuse(
      keys,
      'function',
      'a function decides what a row gives, so it cannot go with each, filter, label or nameFrom',
    );
  }
  if (label && isDelete(mode)) refuse(keys, 'mode', `with a label, mode says what + writes, so it cannot be ${mode}`);
  if ('id' in keys) return;
  if (mode.startsWith('DELETE_VERTEX')) refuse(keys, 'mode', `${mode} is for tags; use DELETE for an edge`);
  if (label && label.minus !== 'DELETE') refuse(label, 'minus', `${label.minus} is for tags; use DELETE for an edge`);
}

/** A name is written, or comes from a cell. */
function toName(keys: MappingKeys | PropertyKeys, findings: Findings): { name: string; nameFrom?: NameFrom } {
  const { name = '', nameFrom } = keys;
  refuseRivals(keys, ['name', 'nameFrom'], 'the name', findings);
  if (!nameFrom) {
    if (keys.name === undefined && !findings.isRefused(keys, 'name') && !findings.isRefused(keys, 'nameFrom')) {
      const what = 'id' in keys ? 'The tag' : 'src' in keys ? 'The edge type' : "The property's name in the schema";
      findings.mistake(findings.lineOf(keys, 'name'), `name is missing; add it. ${what}.`);
    }
    return { name };
  }
  const { index: _index, column: _column, ...rest } = nameFrom;
  if (!findings.isWritten(nameFrom, 'index') && !findings.isWritten(nameFrom, 'column')) {
    findings.mistake(findings.lineOf(keys, 'nameFrom'), 'nameFrom names no column; add index or column');
  }
  return { name: '', nameFrom: { ...rest, column: toColumn(nameFrom, findings) ?? 0 } };
}

function toValue(
  keys: PropertyKeys,
  fallback: Column,
  source: Translation,
): Pick<PropertyMapping, 'column' | 'computed'> {
  const { findings } = source;
  const column = toColumn(keys, findings) ?? fallback;
  refuseRivals(
    keys,
    [keys.column ? 'column' : 'index', 'value', 'template', 'generate', 'columns'],
    'the value',
    findings,
  );
  const transforms = [...toTransforms(keys.transform, source), ...(keys.pattern?.transforms ?? [])];
  const backwards = keys.exportTransform.length > 0 ? toTransforms(keys.exportTransform, source) : undefined;
  const listed = keys.columns.length > 0 ? keys.columns.map((column) => ({ column })) : undefined;
  const constant = keys.value === undefined ? undefined : [{ text: keys.value }];
  const picked: Part[] | undefined = keys.generate
    ? [{ variable: keys.generate }]
    : (constant ?? keys.template ?? listed);
  if (!picked && transforms.length === 0 && !backwards) return { column };
  const parts = picked ?? [{ column }];
  const computed = { parts, joinAs: listed && ('list' as const), transforms, backwards };
  return { column: parts.find((part) => 'column' in part)?.column ?? 0, computed };
}

function toProperties(keys: MappingKeys, source: SourceContext): PropertyMapping[] | undefined {
  // A delete reads no property, so a bad cell in one must not reject its row.
  if (isDelete(keys.mode)) return [];
  if (!keys.props) return source.withHeader ? undefined : [];
  const { findings, format } = source;
  const lines = new Map<string, number>();
  return keys.props.map((property) => {
    const { name, nameFrom } = toName(property, findings);
    const line = findings.lineOf(property, 'name');
    if (name !== '' && lines.has(name)) {
      findings.mistake(line, `the property ${quote(name)} is already mapped on line ${lines.get(name)}; keep one`);
    } else lines.set(name, line);
    return {
      name,
      nameFrom,
      type: property.type || undefined,
      ...toValue(property, source.withHeader && !nameFrom ? name : 0, source),
      nulls: toNulls(property, findings),
      omitEmpty: property.omitEmpty ?? keys.omitEmpty ?? omitsEmptyByDefault(keys.mode),
      format: {
        decimal: property.decimal ?? format.decimal,
        timeZone: property.timeZone ?? format.timeZone,
        pattern: property.pattern?.pattern,
        unit: property.unit,
      },
    };
  });
}

function toNulls(keys: PropertyKeys, findings: Findings): NullSettings | undefined {
  if (keys.nullable) {
    return {
      marker: keys.nullValue ?? '',
      alternatives: [...keys.alternativeIndices, ...keys.alternativeColumns],
      defaultValue: keys.defaultValue ?? undefined,
    };
  }
  if (keys.alternativeColumns.length > 0) {
    findings.mistake(findings.lineOf(keys, 'alternativeColumns'), 'alternativeColumns needs nullable: true; add it');
  }
  for (const key of ['nullValue', 'alternativeIndices', 'defaultValue'] as const) {
    if (keys[key]?.length) findings.warn(findings.lineOf(keys, key), `${key} is ignored without nullable: true`);
  }
  return undefined;
}
