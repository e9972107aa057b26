import { ByteWriter } from '../../base/byte-writer.ts';
import type { ObjectStore } from '../../base/object-store.ts';
import { hashOfLiteral } from '../../convert/keys/stored-key.ts';
import type { RowChecker } from '../../convert/row-checker.ts';
import type { Scanner } from '../../formats/csv/scanner.ts';
import { canCreate } from '../../mapping/op.ts';
import { idText } from '../../nebula/ngql/literals.ts';
import { jsonBytes, writeSections } from '../shared/work-files.ts';

/** The id, the position of the file in the job, and the line. */
export type RejectedVertex = readonly [id: string, file: number, line: number];

/** The vertices that one chunk's rejected rows would have made. They are filed as missing ones are, so that one task meets both. */
export class RejectedVertices {
  readonly #byBucket: RejectedVertex[][];
  readonly #key = new ByteWriter();

  constructor(buckets: number) {
    this.#byBucket = Array.from({ length: buckets }, () => []);
  }

  /** A row whose id cannot be read adds nothing. */
  add(
    checker: RowChecker,
    scanner: Scanner,
    file: number,
    line: number,
    isRejected: (writeIndex: number) => boolean,
  ): void {
    // A row that is too broken to select has no items.
    const writes = checker.select(scanner)
      ? checker.writes.filter(({ mapping }) => !mapping.expand)
      : checker.rowWrites;
    for (const write of writes) {
      const { mapping, applies, row = scanner } = write;
      if (mapping.isEdge || !applies || !isRejected(write.writeIndex) || row.cellCount < mapping.keyWidth) continue;
      const op = mapping.opOf(row);
      this.#key.length = 0;
      if (op === undefined || !canCreate(op) || mapping.writeKey(row, this.#key) !== undefined) continue;
      const literal = this.#key.view();
      this.#byBucket[hashOfLiteral(literal) % this.#byBucket.length].push([idText(literal), file, line]);
    }
  }

  /** Returns the key, unless there was nothing to write. */
  async write(store: ObjectStore, key: string): Promise<string | undefined> {
    if (this.#byBucket.every(({ length }) => length === 0)) return undefined;
    await writeSections(
      store,
      key,
      this.#byBucket.map((own) => (own.length > 0 ? jsonBytes(own) : Buffer.alloc(0))),
    );
    return key;
  }
}
