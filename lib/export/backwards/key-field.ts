import type { IdMapping, MappedValue, Mapping } from '../../config/model.ts';
import { idText } from '../../mapping/ids.ts';
import type { CellWriter } from '../../mapping/values/cell-writer.ts';
import { isFault } from '../../mapping/values/faults.ts';
import { compileId, writeRank } from '../../mapping/values/index.ts';
import { idLiteral } from '../../nebula/ngql/literals.ts';
import type { IdType } from '../../nebula/schema.ts';
import { bytesOf, type Cell } from '../formats/row-format.ts';
import type { StoredRow } from '../read/reader.ts';
import { ValuePath } from './path.ts';

/** An id or a rank of a mapping. */
export interface KeyField {
  readonly role: 'id' | 'src' | 'dst' | 'rank';
  readonly path: ValuePath;
  readonly write: CellWriter;
  /** It is made of the row's place in its file, or of all its cells. */
  readonly isGenerated: boolean;
  /** Set if a row may lack it: the cells that stand for none. */
  readonly absentAs?: readonly string[];
}

const RANK_ZERO: MappedValue<number> = { parts: [{ text: '0' }], transforms: [] };

function keyField(role: KeyField['role'], value: MappedValue<number>, write: CellWriter, hash = false): KeyField {
  const isGenerated = value.parts.length === 0 || value.parts.some((part) => 'variable' in part);
  return { role, path: new ValuePath(value, hash), write, isGenerated };
}

/** In the order of a stored row. */
export function keyFields(mapping: Mapping<number>, idType: IdType): KeyField[] {
  const id = (role: KeyField['role'], own: IdMapping<number>): KeyField => {
    const { text, isHashed } = idText(own);
    const absentAs = own.isOptional ? ['', own.nullValue ?? ''] : undefined;
    return { ...keyField(role, text, compileId(idType, isHashed), isHashed), absentAs };
  };
  if (mapping.kind === 'vertex') return [id('id', mapping.id)];
  return [id('src', mapping.src), id('dst', mapping.dst), keyField('rank', mapping.rank ?? RANK_ZERO, writeRank)];
}

/** Whether a load leaves the mapping out of this row, as the row lacks an optional id. */
export function lacksOptionalId(fields: readonly KeyField[], cells: readonly Cell[]): boolean {
  return fields.some(({ path, absentAs }) =>
    path.columns.some((column) => absentAs?.includes(bytesOf(cells[column]).toString())),
  );
}

/** A stored row's key as nGQL spells it, one character a byte. */
export function storedKey([id, dst, rank]: StoredRow, isEdge: boolean): string {
  const source = idLiteral(id).toString('latin1');
  return isEdge ? `${source}->${idLiteral(dst).toString('latin1')}${rank === 0n ? '' : `@${rank}`}` : source;
}

/** The same for the key that a load makes of these cells. Undefined if it would refuse them. */
export function loadedKey(fields: readonly KeyField[], cells: readonly Cell[], isExact: boolean): string | undefined {
  let key = '';
  for (const { role, path, write } of fields) {
    const isEmptyId = isExact && path.isDirect && role !== 'rank' && cells[path.columns[0]]?.length === 0;
    const literal = isEmptyId ? Buffer.from('""') : path.redo(cells, write, isExact);
    if (isFault(literal)) return undefined;
    key += (role === 'dst' ? '->' : '') + literal.toString('latin1');
  }
  return key;
}
