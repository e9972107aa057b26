import type { Scanner } from '../formats/scanner.ts';
import type { ByteWriter } from '../nebula/byte-writer.ts';
import { quoteName } from '../nebula/literals.ts';
import type { CompiledMapping, PropertySet } from './compile.ts';
import type { RowFault } from './fields.ts';
import { isMerge, Op } from './op.ts';

/** How rows of one op and property set go in a request: `prefix ROW separator ROW ... suffix`. */
export interface StatementForm {
  readonly prefix: Buffer;
  readonly separator: number;
  readonly suffix: Buffer;
  readonly maxRows: number;
  writeRow(row: Scanner, out: ByteWriter): RowFault | undefined;
}

const COMMA = 0x2c;
const SEMICOLON = 0x3b;
const COLON = 0x3a;
const OPEN = 0x28;
const CLOSE = 0x29;
const NOTHING = Buffer.alloc(0);
/** UPDATE takes one key a statement, and the server takes 512 statements a request. */
const MAX_STATEMENTS = 500;

/** Existence is settled before any write, so every op is sent in an unconditional form. */
export function statementForm(mapping: CompiledMapping, op: Op, set: PropertySet | undefined): StatementForm {
  const name = quoteName(mapping.element.name);
  if (set !== undefined) return isMerge(op) ? updateForm(mapping, name, set) : insertForm(mapping, name, set);
  const prefix = op !== Op.delete ? 'VERTEX' : mapping.isEdge ? `EDGE ${name}` : `TAG ${name} FROM`;
  return {
    prefix: Buffer.from(`DELETE ${prefix} `),
    separator: COMMA,
    suffix: op === Op.deleteVertexWithEdges ? Buffer.from(' WITH EDGE') : NOTHING,
    maxRows: Number.POSITIVE_INFINITY,
    writeRow: (row, out) => mapping.writeKey(row, out),
  };
}

function insertForm(mapping: CompiledMapping, name: string, { properties }: PropertySet): StatementForm {
  const option = mapping.definition.ignoreExistedIndex ? 'IGNORE_EXISTED_INDEX ' : '';
  const names = properties.map(({ schema }) => quoteName(schema.name)).join(',');
  const writers = properties.map(({ write }) => write);
  return {
    prefix: Buffer.from(`INSERT ${mapping.isEdge ? 'EDGE' : 'VERTEX'} ${option}${name}(${names}) VALUES `),
    separator: COMMA,
    suffix: NOTHING,
    maxRows: Number.POSITIVE_INFINITY,
    writeRow(row: Scanner, out: ByteWriter): RowFault | undefined {
      let fault = mapping.writeKey(row, out);
      out.byte(COLON);
      out.byte(OPEN);
      for (let i = 0; i < writers.length && fault === undefined; i++) {
        if (i > 0) out.byte(COMMA);
        fault = writers[i](row, out);
      }
      out.byte(CLOSE);
      return fault;
    },
  };
}

function updateForm(mapping: CompiledMapping, name: string, { properties }: PropertySet): StatementForm {
  const head = Buffer.from(`UPDATE ${mapping.isEdge ? 'EDGE' : 'VERTEX'} ON ${name} `);
  const targets = properties.map(({ schema }, at) =>
    Buffer.from(`${at === 0 ? ' SET ' : ','}${quoteName(schema.name)}=`),
  );
  return {
    prefix: NOTHING,
    separator: SEMICOLON,
    suffix: NOTHING,
    maxRows: MAX_STATEMENTS,
    writeRow(row: Scanner, out: ByteWriter): RowFault | undefined {
      out.copy(head);
      let fault = mapping.writeKey(row, out);
      for (let i = 0; i < properties.length && fault === undefined; i++) {
        out.copy(targets[i]);
        fault = properties[i].write(row, out);
      }
      return fault;
    },
  };
}
