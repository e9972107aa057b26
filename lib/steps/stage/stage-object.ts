import { BOM } from '../../base/bytes.ts';
import { type Peeked, peek, skipBytes, takeBytes } from '../../base/streams.ts';
import { MESSAGE_TIME, type Source } from '../../config/model.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import type { Member } from '../../formats/archive/member.ts';
import { inflate } from '../../formats/compression/inflate.ts';
import { csvMessageReader } from '../../formats/csv/message.ts';
import {
  FormatError,
  type IndexedFormat,
  type JsonRow,
  MisfitError,
  type RandomAccess,
  type StreamFormat,
} from '../../formats/format.ts';
import { selfMapping } from '../../formats/graph/recognize.ts';
import { formatByContent, formatOf, isNamedCompressed, loadFormat, recoderFor } from '../../formats/registry.ts';
import { archiveOf, compressionOf, encodingByMark, SIGNATURE_BYTES, whyNotText } from '../../formats/signatures.ts';
import { type WantedColumns, wantedColumns } from '../../mapping/wanted-columns.ts';
import type { StreamMessage } from '../../sources/connector.ts';
import type { JobRequest } from '../plan.ts';
import type { Container } from './container.ts';
import { Inflation } from './inflation.ts';
import type { ObjectBytes } from './object-bytes.ts';
import { SegmentWriter, stoppedStaging, tooLargeToStage } from './segment-writer.ts';
import { stageArchive } from './stage-archive.ts';
import { copiedFile, describeColumns, openIndexed, partRuns, stageParts } from './stage-parts.ts';
import { stageRows } from './stage-rows.ts';
import { stageWorkbook } from './stage-workbook.ts';
import {
  type Contents,
  type FilePiece,
  type ListedObject,
  type Segment,
  type Staged,
  stagingLimits,
} from './staging.ts';

type Made = Pick<Staged, 'encoding' | 'records' | 'contents'>;

/** What a member takes from the stager of its archive. */
interface Nesting {
  readonly label: string;
  readonly inflation: Inflation;
}

export interface StagingPlace extends TaskEnvironment {
  /** Set where only a sample is wanted: CSV is cut after this many bytes, and a bad member of an archive fails alone. */
  readonly sampleBytes?: number;
}

const TOMBSTONE = {
  json: Buffer.from('null'),
  fault: 'the message is a tombstone, with no value; set kafka.tombstones to skip to ignore them',
};
/** No compressed file is shorter. */
const LEAST_COMPRESSED_BYTES = 9;

/** Makes one object into CSV in the job's own store. */
export class ObjectStager {
  /** What is left for other tasks to stage. */
  pieces: readonly FilePiece[] = [];
  readonly #place: StagingPlace;
  readonly #request: JobRequest;
  readonly #object: ListedObject;
  readonly #position: number;
  readonly #source: Source;
  readonly #writer: SegmentWriter;
  readonly #streams: Peeked[] = [];
  readonly #isMember: boolean;
  /** Tells its work files from others of the task. */
  readonly #label: string;
  readonly #inflation: Inflation;

  /** `position` is the object's in the listing. */
  constructor(place: StagingPlace, request: JobRequest, object: ListedObject, position: number, nesting?: Nesting) {
    this.#place = place;
    this.#request = request;
    this.#object = object;
    this.#position = position;
    this.#source = request.import.sources[object.source];
    this.#isMember = nesting !== undefined;
    this.#label = nesting?.label ?? String(position);
    this.#inflation = nesting?.inflation ?? new Inflation(object.size, stagingLimits(place.host.limits).inflatedBytes);
    this.#writer = new SegmentWriter(place, this.#label);
  }

  /** Null if it can be read where it is. */
  async stage(bytes: ObjectBytes): Promise<Staged | null> {
    const name = formatOf(this.#source, this.#object, this.#request.repair);
    try {
      const made = await (bytes.messages ? this.#stageMessages(bytes.messages, name) : this.#stageBytes(bytes, name));
      return made && { ...made, segments: this.#writer.segments };
    } finally {
      for (const stream of this.#streams.reverse()) await stream.close();
    }
  }

  async #stageBytes(object: ObjectBytes, named: string | undefined): Promise<Made | null> {
    const stored = await this.#peek(this.#isMember ? object.stream() : this.#inflation.taking(object.stream()));
    const inflated = await this.#inflated(stored);
    const content = this.#isMember ? await this.#peek(this.#inflation.giving(inflated.bytes)) : inflated;
    const ranges = content === stored ? object.ranges : undefined;
    if (archiveOf(content.start)) return { contents: await this.#stageContainer(content, ranges) };
    const name = formatByContent(content.start, this.#source, named) ?? named ?? 'csv';
    if (name === 'csv') {
      const { encoding, text } = await this.#asUtf8(content, this.#source.encoding);
      if (text === stored && !this.#object.isRemote) return null;
      await this.#writer.copy(takeBytes(text.bytes, this.#place.sampleBytes));
      return { encoding };
    }
    const format = await loadFormat(name);
    if ('read' in format) {
      const made = await this.#stageStream(this.#source.auto ? selfMapping(name, format) : format, content);
      return name === named ? made : { ...made, records: made.records && { ...made.records, isUnnamedJson: true } };
    }
    return this.#stageIndexed(name, format, content, ranges);
  }

  async #stageContainer(content: Peeked, ranges: RandomAccess | undefined): Promise<Contents> {
    let count = 0;
    const label = (): string => {
      if (count > 0 && this.#place.shouldStop()) throw stoppedStaging();
      return `${this.#label}-inner-${count++}`;
    };
    const container: Container = {
      name: this.#object.name,
      source: this.#source,
      limit: this.#limit,
      copy: async (text) => ({
        segments: await new SegmentWriter(this.#place, label()).copy(this.#inflation.giving(text)),
      }),
      stage: async ({ path, size, read }) => {
        const object = { ...this.#object, name: `${this.#object.name}/${path}`, size, format: undefined };
        const nesting = { label: label(), inflation: this.#inflation };
        const stager = new ObjectStager(this.#place, this.#request, object, this.#position, nesting);
        const staged = stager.stage({ stream: read }) as Promise<Staged>;
        if (this.#place.sampleBytes === undefined) return staged;
        return staged.catch(({ message }: Error) => ({ segments: [], refusal: message }));
      },
    };
    let members: AsyncIterable<Member> | Member[];
    if (archiveOf(content.start) === 'tar')
      members = (await import('../../formats/archive/tar.ts')).readTar(content.bytes);
    else {
      this.#refuseTooLarge();
      const { file } = await this.#randomAccess(content, ranges);
      members = await (await import('../../formats/archive/zip.ts')).openZip(file);
      const parts = members.map((part) => ({ ...part, read: () => this.#inflation.giving(part.read()) }));
      const sheets = await (await import('../../formats/workbook/workbook.ts')).openWorkbook(parts);
      if (sheets) return stageWorkbook(sheets, container);
    }
    if (this.#isMember)
      throw new MisfitError(
        'it is an archive in an archive; unpack the outer one, or leave this one out with the key member',
      );
    return stageArchive(members, container);
  }

  /** What cannot be read by ranges where it is, is copied. */
  async #randomAccess(
    content: Peeked,
    ranges: RandomAccess | undefined,
  ): Promise<{ file: RandomAccess; copy?: Segment[] }> {
    if (ranges) return { file: ranges };
    const copy = await new SegmentWriter(this.#place, `${this.#label}-copy`).copy(content.bytes);
    return { file: copiedFile(this.#place.store, copy), copy };
  }

  async #stageStream(format: StreamFormat, content: Peeked): Promise<Made> {
    const setting = this.#source.encoding;
    const { encoding, text } = format.isText
      ? await this.#asUtf8(content, setting ?? format.declaredEncoding?.(content.start))
      : { encoding: undefined, text: content };
    const hasBom = format.isText && encodingByMark(text.start) !== undefined;
    const wanted = this.#wanted(!format.isUntyped);
    const rows = format.read(hasBom ? skipBytes(text.bytes, BOM.length) : text.bytes, wanted);
    const records = await stageRows(rows, wanted, this.#writer, this.#limit);
    if (format.keepsOwnText) return { encoding, records: { ...records, hasBom } };
    return { records: { ...records, hasBom: setting !== undefined } };
  }

  async #stageIndexed(
    name: string,
    format: IndexedFormat,
    content: Peeked,
    ranges: RandomAccess | undefined,
  ): Promise<Made> {
    if (content.start.length === 0) throw new FormatError('it is empty, so it is cut short; make or copy it again');
    const { file, copy } = await this.#randomAccess(content, ranges);
    const open = await openIndexed(format, file, this.#source, this.#object.name);
    const chunkBytes = this.#request.import.settings.chunkSize ?? this.#place.host.limits.chunkBytes;
    // Other tasks take pieces of listed objects only.
    const runs = partRuns(open.indexed, this.#isMember ? Infinity : chunkBytes, this.#limit);
    if (runs.length > 1) this.pieces = runs.map((run) => ({ ...run, object: this.#position, format: name, copy }));
    const fractionColumns = runs.length === 1 ? await stageParts(open, runs[0], this.#writer) : [];
    return { records: { ...describeColumns(open), fractionColumns, hasBom: this.#source.encoding !== undefined } };
  }

  async #stageMessages(messages: AsyncIterable<StreamMessage>, name: string = 'json'): Promise<Made> {
    const wanted = this.#wanted(name !== 'csv');
    const format = name === 'csv' ? { isText: true, readMessage: csvMessageReader(wanted) } : await loadFormat(name);
    const read = 'readMessage' in format ? format.readMessage : undefined;
    if (read === undefined) throw new MisfitError(`messages cannot be ${name}; set format to json, csv or thrift`);
    const { encoding } = this.#source;
    const recoder =
      encoding !== undefined && 'isText' in format && format.isText ? await recoderFor(encoding) : undefined;
    const hasTime = wanted.names.includes(MESSAGE_TIME);
    const rowOf = ({ offset, value, timestamp }: StreamMessage): JsonRow => {
      const row = value ? read(recoder?.decode(value) ?? value, wanted) : TOMBSTONE;
      return { ...row, json: hasTime ? withTime(row.json, timestamp) : row.json, line: Number(offset) };
    };
    async function* rows(): AsyncGenerator<JsonRow[]> {
      for await (const message of messages) yield [rowOf(message)];
    }
    const records = await stageRows(rows(), wanted, this.#writer, this.#limit);
    return { records: { ...records, hasBom: encoding !== undefined } };
  }

  #wanted(isTyped: boolean): WantedColumns {
    return {
      ...wantedColumns(this.#source, this.#object.name),
      keepsStrings:
        isTyped && (this.#request.import.settings.createSchema || this.#request.import.settings.addProperties),
    };
  }

  /** The first bytes decide, as servers and buckets compress and inflate whatever the name says. */
  async #inflated(stored: Peeked): Promise<Peeked> {
    const { name } = this.#object;
    const compression = compressionOf(stored.start);
    if (compression === undefined) {
      const isStub = isNamedCompressed(name) && stored.start.length < LEAST_COMPRESSED_BYTES;
      if (isStub) throw new FormatError('it is too short to be compressed, so it is cut short; make or copy it again');
      return stored;
    }
    const { inflatedBytes, bzip2Bytes = inflatedBytes } = stagingLimits(this.#place.host.limits);
    const most = compression === 'bzip2' ? bzip2Bytes : inflatedBytes;
    this.#refuseTooLarge();
    async function* bounded(stream: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      let length = 0;
      for await (const piece of stream) {
        length += piece.length;
        if (length > most) throw new FormatError(tooLargeToStage(most, 'inflated'));
        yield piece;
      }
    }
    return this.#peek(bounded(inflate(stored.bytes, compression)));
  }

  #refuseTooLarge(): void {
    const { compressedBytes } = stagingLimits(this.#place.host.limits);
    if ((this.#object.size ?? 0) > compressedBytes)
      throw new FormatError(tooLargeToStage(compressedBytes, 'compressed'));
  }

  /** A BOM outranks `named`. It stays at the start of the text. */
  async #asUtf8(content: Peeked, named: string | undefined): Promise<{ text: Peeked; encoding?: string }> {
    const encoding = encodingByMark(content.start) ?? named;
    const isUtf8 = /^utf-?8$/i.test(encoding ?? 'utf-8');
    const isWide = /^(utf-?(16|32)|ucs)/i.test(encoding ?? '');
    const problem = isWide ? undefined : whyNotText(content.start);
    if (problem !== undefined) throw new MisfitError(problem);
    if (encoding === undefined || isUtf8) return { text: content };
    return { encoding, text: await this.#peek((await recoderFor(encoding)).toUtf8(content.bytes)) };
  }

  get #limit(): number | undefined {
    return this.#request.repair ? undefined : this.#source.limit;
  }

  async #peek(stream: AsyncIterable<Buffer>): Promise<Peeked> {
    const peeked = await peek(stream, SIGNATURE_BYTES);
    this.#streams.push(peeked);
    return peeked;
  }
}

/** The time goes into the row itself, so that its fail data has it too. */
function withTime(json: Buffer, timestamp: number): Buffer {
  const [opening, isEmpty] = /^\s*\{(?=(\s*\})?)/.exec(json.toString('latin1', 0, 256)) ?? [];
  if (opening === undefined || timestamp < 0) return json;
  const member = `{"${MESSAGE_TIME}":"${new Date(timestamp).toISOString()}"${isEmpty ? '' : ','}`;
  return Buffer.concat([Buffer.from(member), json.subarray(opening.length)]);
}
