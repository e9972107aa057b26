import { ByteWriter } from '../../base/byte-writer.ts';

// Thrift's binary protocol, in the shape that the generated stubs call. The package's own copies byte by byte,
// rounds an int64, loses invalid UTF-8 and calls the deprecated Buffer constructor.

const VERSION_1 = 0x8001;
const TYPE = { stop: 0, string: 11, struct: 12, map: 13, set: 14, list: 15 } as const;
const FIXED_WIDTHS: Readonly<Record<number, number>> = { 2: 1, 3: 1, 4: 8, 6: 2, 8: 4, 10: 8, 19: 4 };
/** Readers recurse, and the stack holds several times this. The server's 512 levels of a list are two structs each. */
const MAX_DEPTH = 1100;
/** Up to here, a copy costs less than writing to a socket in pieces. */
const MAX_COPIED_BYTES = 100 * 1024;

/** Builds one length-prefixed frame at a time, in memory that the next frame reuses. */
export class FrameWriter {
  readonly #out = new ByteWriter();
  /** A large value that is sent from where it lies, and its place in the rest. */
  #large: { readonly value: Buffer; readonly at: number } | undefined;

  /** Its pieces, in order. */
  frame(): Buffer[] {
    const [rest, large] = [this.#out.view(), this.#large];
    this.#large = undefined;
    rest.writeInt32BE(rest.length + (large?.value.length ?? 0) - 4, 0);
    return large ? [rest.subarray(0, large.at), large.value, rest.subarray(large.at)] : [rest];
  }

  writeMessageBegin(name: string, type: number, sequence: number): void {
    this.#out.length = 4;
    this.#writeI32((VERSION_1 << 16) | type);
    this.#writeI32(name.length);
    this.#out.ascii(name);
    this.#writeI32(sequence);
  }

  writeFieldBegin(_name: string, type: number, id: number): void {
    this.#out.byte(type);
    this.#out.length = this.#out.reserve(2).writeInt16BE(id, this.#out.length);
  }

  writeFieldStop(): void {
    this.#out.byte(TYPE.stop);
  }

  writeI64(value: bigint): void {
    this.#out.length = this.#out.reserve(8).writeBigInt64BE(value, this.#out.length);
  }

  writeBinary(value: Buffer): void {
    this.#writeI32(value.length);
    if (value.length > MAX_COPIED_BYTES && this.#large === undefined) this.#large = { value, at: this.#out.length };
    else this.#out.copy(value);
  }

  writeString(value: Buffer): void {
    this.writeBinary(value);
  }

  writeMessageEnd(): void {}
  writeStructBegin(): void {}
  writeStructEnd(): void {}
  writeFieldEnd(): void {}
  flush(): void {}

  #writeI32(value: number): void {
    this.#out.length = this.#out.reserve(4).writeInt32BE(value, this.#out.length);
  }
}

/** As many as `startsFrame` looks at. */
export const FRAME_START_BYTES = 6;

/** Whether the first six bytes of a stream can be those of a frame. */
export function startsFrame(bytes: Buffer): boolean {
  return bytes.readInt32BE(0) > 0 && bytes.readUInt16BE(4) === VERSION_1;
}

/** Reads one frame. Strings come back as Latin-1, one character a byte, so that no byte is lost. */
export class FrameReader {
  readonly #bytes: Buffer;
  #at = 4;
  #depth = 0;

  constructor(frame: Buffer) {
    this.#bytes = frame;
  }

  /** Returns the message's type. */
  readMessageBegin(): number {
    const type = this.readI32() & 0xff;
    this.skip(TYPE.string);
    this.readI32();
    return type;
  }

  readFieldBegin(): { ftype: number; fid: number } {
    const ftype = this.readByte();
    return { ftype, fid: ftype === TYPE.stop ? 0 : this.readI16() };
  }

  readMapBegin(): { ktype: number; vtype: number; size: number } {
    return { ktype: this.readByte(), vtype: this.readByte(), size: this.#readSize() };
  }

  readListBegin(): { etype: number; size: number } {
    return { etype: this.readByte(), size: this.#readSize() };
  }

  readSetBegin(): { etype: number; size: number } {
    return this.readListBegin();
  }

  readBool(): boolean {
    return this.readByte() !== 0;
  }

  readByte(): number {
    return this.#bytes.readInt8(this.#take(1));
  }

  readI16(): number {
    return this.#bytes.readInt16BE(this.#take(2));
  }

  readI32(): number {
    return this.#bytes.readInt32BE(this.#take(4));
  }

  readI64(): bigint {
    return this.#bytes.readBigInt64BE(this.#take(8));
  }

  readDouble(): number {
    return this.#bytes.readDoubleBE(this.#take(8));
  }

  readString(): string {
    const start = this.#take(this.readI32());
    return this.#bytes.toString('latin1', start, this.#at);
  }

  readBinary(): string {
    return this.readString();
  }

  skip(type: number): void {
    this.readStructBegin();
    if (type === TYPE.string) {
      this.#take(this.readI32());
    } else if (type === TYPE.struct) {
      for (let field = this.readFieldBegin(); field.ftype !== TYPE.stop; field = this.readFieldBegin()) {
        this.skip(field.ftype);
      }
    } else if (type === TYPE.map) {
      const { ktype, vtype, size } = this.readMapBegin();
      for (let i = 0; i < size * 2; i++) this.skip(i % 2 === 0 ? ktype : vtype);
    } else if (type === TYPE.list || type === TYPE.set) {
      const { etype, size } = this.readListBegin();
      for (let i = 0; i < size; i++) this.skip(etype);
    } else {
      this.#take(FIXED_WIDTHS[type] ?? -1);
    }
    this.readStructEnd();
  }

  /** Whatever reads a value that can hold others calls this pair around it. */
  readStructBegin(): void {
    if (++this.#depth > MAX_DEPTH) throw new Error('its reply is nested too deeply');
  }

  readStructEnd(): void {
    this.#depth--;
  }

  readMessageEnd(): void {}
  readFieldEnd(): void {}
  readMapEnd(): void {}
  readListEnd(): void {}
  readSetEnd(): void {}

  /** An entry takes a byte or more, so a damaged size is refused before room is made for it. */
  #readSize(): number {
    const size = this.readI32();
    if (size < 0 || size > this.#bytes.length - this.#at) throw new Error('its reply is malformed');
    return size;
  }

  #take(count: number): number {
    if (count < 0 || this.#at + count > this.#bytes.length) throw new Error('its reply is malformed');
    this.#at += count;
    return this.#at - count;
  }
}
