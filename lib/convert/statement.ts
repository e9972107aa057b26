import type { ByteWriter } from '../base/byte-writer.ts';
import type { Scanner } from '../formats/csv/scanner.ts';
import { isMerge, Op } from '../mapping/op.ts';
import type { RowFault } from '../mapping/values/cell-writer.ts';
import { quoteName } from '../nebula/ngql/literals.ts';
import type { SpaceSchema } from '../nebula/schema.ts';
import type { PropertySet } from './compile.ts';

// A row is converted once, to the text that it has in a statement, with a comma after it: `KEY:(V,V),` or `KEY,`.
// A merge may turn out to be an INSERT or an UPDATE, so its key and values are kept apart by `GAP`.

/** What the writes that can share a statement have in common. Plain JSON. */
export interface StatementKind {
  /** A position among the schema's elements. */
  readonly element: number;
  readonly op: Op;
  /** Positions among the element's properties. */
  readonly props: readonly number[];
  readonly ignoreExistedIndex: boolean;
  readonly batchRows: number;
}

/** How the writes of one statement kind go in a request: `prefix ROW separator ROW ... suffix`. */
export interface StatementForm {
  readonly prefix: Buffer;
  readonly suffix: Buffer;
  readonly maxRows: number;
  /** The most that a row grows by. */
  readonly rowOverhead: number;
  /** Appends converted rows, each followed by one byte of separator. */
  copyRows(text: Buffer, start: number, end: number, out: ByteWriter): void;
  /** Whether `copyRows` takes several rows at once. */
  readonly copiesRuns: boolean;
  /** It is one INSERT, so it may share a request with others. */
  readonly isInsert?: boolean;
  /** Its rows are vertices that go with their edges. */
  readonly detaches?: boolean;
}

/** No literal holds a control character. */
export const GAP = 0x01;
const COMMA = 0x2c;
const COLON = 0x3a;
const OPEN = 0x28;
const CLOSE = 0x29;
const NOTHING = Buffer.alloc(0);
/** UPDATE takes one key a statement. A request's plan may be 512 nodes deep, and an edge's update is two of them. */
const MAX_UPDATES = { vertex: 500, edge: 250 } as const;

/** Appends what follows a write's key. */
export function writeValues(row: Scanner, op: Op, set: PropertySet | undefined, out: ByteWriter): RowFault | undefined {
  if (set !== undefined) {
    const { properties } = set;
    const merges = isMerge(op);
    if (!merges) {
      out.byte(COLON);
      out.byte(OPEN);
    }
    for (let i = 0; i < properties.length; i++) {
      if (merges || i > 0) out.byte(merges ? GAP : COMMA);
      const fault = properties[i].write(row, out);
      if (fault !== undefined) return fault;
    }
    if (!merges) out.byte(CLOSE);
  }
  out.byte(COMMA);
  return undefined;
}

/** Existence is settled before any write, so `sent` is an unconditional op. */
export function statementForm(kind: StatementKind, sent: Op, schema: SpaceSchema): StatementForm {
  const element = schema.elements[kind.element];
  const name = quoteName(element.name);
  const keyword = element.kind.toUpperCase();
  const names = kind.props.map((position) => quoteName(element.props[position].name));
  if (sent === Op.update) {
    const joints = [`UPDATE ${keyword} ON ${name} `, ...names.map((prop, at) => `${at === 0 ? ' SET ' : ','}${prop}=`)];
    return { ...rejoined([...joints, ';']), prefix: NOTHING, suffix: NOTHING, maxRows: MAX_UPDATES[element.kind] };
  }
  if (sent === Op.insert) {
    const option = kind.ignoreExistedIndex ? 'IGNORE_EXISTED_INDEX ' : '';
    const form = plainForm(`INSERT ${keyword} ${option}${name}(${names.join(',')}) VALUES `);
    if (!isMerge(kind.op)) return { ...form, isInsert: true };
    const joints = names.map((_, at) => (at === 0 ? ':(' : ','));
    return { ...form, isInsert: true, ...rejoined(['', ...joints, names.length === 0 ? ':(),' : '),']) };
  }
  if (sent === Op.delete) return plainForm(keyword === 'EDGE' ? `DELETE EDGE ${name} ` : `DELETE TAG ${name} FROM `);
  const detaches = sent === Op.deleteVertexWithEdges;
  return { ...plainForm('DELETE VERTEX ', detaches ? ' WITH EDGE' : ''), detaches };
}

function plainForm(prefix: string, suffix: string = ''): StatementForm {
  return {
    prefix: Buffer.from(prefix),
    suffix: Buffer.from(suffix),
    maxRows: Number.POSITIVE_INFINITY,
    rowOverhead: 0,
    copiesRuns: true,
    copyRows: (text, start, end, out) => out.copy(text, start, end),
  };
}

/** Puts one joint before a merge's key, one in each gap, and the last in place of its comma. */
function rejoined(texts: readonly string[]): Pick<StatementForm, 'rowOverhead' | 'copiesRuns' | 'copyRows'> {
  const joints = texts.map((text) => Buffer.from(text));
  return {
    rowOverhead: Buffer.concat(joints).length,
    copiesRuns: false,
    copyRows(text: Buffer, start: number, end: number, out: ByteWriter): void {
      let from = start;
      for (let i = 0; i < joints.length - 1; i++) {
        let to = from;
        while (to < end - 1 && text[to] !== GAP) to++;
        out.copy(joints[i]);
        out.copy(text, from, to);
        from = to + 1;
      }
      out.copy(joints[joints.length - 1]);
    },
  };
}
