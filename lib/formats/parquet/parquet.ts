import {
  type AsyncBuffer,
  type ColumnMetaData,
  type Compressors,
  cachedAsyncBuffer,
  type FileMetaData,
  parquetMetadataAsync,
  parquetRead,
  parquetSchema,
} from 'hyparquet';
import { MIB } from '../../base/units.ts';
import { type CellColumn, CellRows } from '../cell-rows.ts';
import {
  FormatError,
  type IndexedFile,
  type IndexedFormat,
  type JsonRow,
  type RandomAccess,
  type ReadOptions,
  type RowBatch,
} from '../format.ts';
import { bytesOf, quotedText } from '../json/byte-text.ts';
import { cellWriterOf } from './cells.ts';
import { withCheckedPages } from './checksums.ts';
import { compressorsFor } from './codecs.ts';
import { chooseColumns } from './columns.ts';
import { PARSERS, propertyTypeOf, spellerOf, unannotated } from './values.ts';

/** The stored bytes of a row group's mapped columns are held while it is read. */
const MAX_GROUP_BYTES = 512 * MIB;
/** About how much memory the rows that are decoded at once may take, and what a value adds to its own bytes. */
const SLICE_BYTES = 16 * MIB;
const VALUE_OVERHEAD = 64;

interface RowGroup {
  readonly first: number;
  readonly rows: number;
  readonly bytes: number;
  /** Those of the mapped columns. */
  readonly chunks: readonly ColumnMetaData[];
}

/** Each row group is a part. Only the mapped columns are fetched. */
export const parquet: IndexedFormat = {
  async open(access: RandomAccess, reading: ReadOptions): Promise<IndexedFile> {
    const file = new ParquetFile(access);
    const metadata = await file.explained(() => parquetMetadataAsync(file.buffer, { geoparquet: false }));
    const columns = await file.explained(async () => chooseColumns(parquetSchema(metadata).children, reading));
    const members = columns.map(({ node, key }) => ({ key: `${quotedText(key)}:`, spell: spellerOf(node) }));
    const writers = columns.flatMap(({ node }) => cellWriterOf(node) ?? []);
    const names = columns.map(({ node }) => node.element.name);
    const groups = await file.explained(async () => measureGroups(metadata, names));
    const compressors = await compressorsFor(groups.flatMap(({ chunks }) => chunks.map(({ codec }) => codec)));
    const bare = { ...metadata, schema: metadata.schema.map(unannotated) };

    async function* read(part: number): AsyncGenerator<RowBatch> {
      const { first, rows, bytes, chunks } = groups[part];
      const buffer = cachedAsyncBuffer(withCheckedPages(file.buffer, chunks), { minSize: 0 });
      const step = Math.ceil(rows / Math.ceil((bytes + 1) / SLICE_BYTES));
      for (let start = first; start < first + rows; start += step) {
        const end = Math.min(start + step, first + rows);
        const values = await file.explained(() => readSlice(buffer, bare, compressors, names, start, end));
        const rowAt = (at: number): JsonRow => {
          const cells = members.map(({ key, spell }, column) => key + spell(values[column][at] as never));
          return { json: bytesOf(`{${cells.join(',')}}`), line: start + at + 1 };
        };
        // One nested column makes each row JSON.
        const flat = (writers.length === columns.length ? writers : []).map(({ write, ...rest }, at): CellColumn => {
          const own = values[at];
          return { ...rest, key: columns[at].key, write: (row, out) => write(own[row], out) };
        });
        yield new CellRows({ columns: flat, firstLine: start + 1, count: end - start, rowAt });
      }
    }
    return { types: new Map(columns.map(({ node, key }) => [key, propertyTypeOf(node)])), parts: groups, read };
  },
};

/** Tells a failure to fetch bytes, which may pass, from bytes that the library cannot read. */
class ParquetFile {
  readonly buffer: AsyncBuffer;
  readonly #fetchErrors = new Set<unknown>();

  constructor(access: RandomAccess) {
    const slice = async (start: number, end: number = access.size): Promise<ArrayBuffer> => {
      const { buffer, byteOffset, length } = await access.read(start, end).catch((error) => {
        this.#fetchErrors.add(error);
        throw error;
      });
      return (length === buffer.byteLength ? buffer : buffer.slice(byteOffset, byteOffset + length)) as ArrayBuffer;
    };
    this.buffer = { byteLength: access.size, slice };
  }

  async explained<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (this.#fetchErrors.has(error) || error instanceof FormatError) throw error;
      throw new FormatError(`it is cut short, damaged, or not Parquet that can be read (${(error as Error).message})`);
    }
  }
}

function measureGroups(metadata: FileMetaData, names: readonly string[]): RowGroup[] {
  const total = metadata.row_groups.reduce((all, { num_rows }) => all + num_rows, 0n);
  if (total < metadata.num_rows) throw new Error('its row groups lack rows');
  let next = 0;
  return metadata.row_groups.map(({ columns, num_rows }, at) => {
    const chunks = columns
      .flatMap(({ meta_data }) => meta_data ?? [])
      .filter((chunk) => names.includes(chunk.path_in_schema[0]));
    const sum = (field: keyof ColumnMetaData): number => chunks.reduce((all, chunk) => all + Number(chunk[field]), 0);
    if (sum('total_compressed_size') > MAX_GROUP_BYTES) {
      throw new FormatError(`the mapped columns of row group ${at + 1} take over 512 MiB; write smaller row groups`);
    }
    const [first, rows] = [next, Number(num_rows)];
    next += rows;
    return { first, rows, chunks, bytes: sum('total_uncompressed_size') + VALUE_OVERHEAD * sum('num_values') };
  });
}

/** The values of each column, from row `rowStart` of the file up to `rowEnd`. */
async function readSlice(
  file: AsyncBuffer,
  metadata: FileMetaData,
  compressors: Compressors,
  names: readonly string[],
  rowStart: number,
  rowEnd: number,
): Promise<unknown[][]> {
  const values = new Map(names.map((name) => [name, { cells: new Array<unknown>(rowEnd - rowStart), count: 0 }]));
  await parquetRead({
    file,
    metadata,
    rowStart,
    rowEnd,
    columns: [...values.keys()],
    utf8: false,
    parsers: PARSERS,
    compressors,
    onChunk: ({ columnName, columnData, rowStart: first }) => {
      const column = values.get(columnName);
      for (let row = Math.max(first, rowStart); column && row < Math.min(first + columnData.length, rowEnd); row++) {
        column.cells[row - rowStart] = columnData[row - first];
        column.count++;
      }
    },
  });
  return names.map((name) => {
    const column = values.get(name);
    if (column?.count !== rowEnd - rowStart) throw new Error(`the column ${name} lacks rows`);
    return column.cells;
  });
}
