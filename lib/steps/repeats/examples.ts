import { ByteWriter } from '../../base/byte-writer.ts';
import { shortened } from '../../base/quote.ts';
import type { FieldWriter } from '../../convert/cell-rules.ts';
import { ValueDigest } from '../../convert/value-digest.ts';
import type { TaskEnvironment } from '../../engine/context.ts';
import type { CheckedChunk } from '../check/contract.ts';
import type { Plan } from '../plan.ts';
import { readRanges, scanRange } from '../shared/chunk-rows.ts';
import { originalsOf } from '../stage/originals.ts';
import type { Pair, Repeat } from './key-rules.ts';

/** Where the rows of an example can be read again. */
interface RowSource {
  readonly context: TaskEnvironment;
  readonly plan: Plan;
  readonly chunks: readonly CheckedChunk[];
}

interface ShownWrite {
  readonly place: string;
  readonly key: string;
  readonly values: ReadonlyMap<string, { readonly literal: string; readonly hash: string }>;
}

export async function describeLostRow(source: RowSource, pair: Pair): Promise<string> {
  const [earlier, later] = [await show(source, pair[0]), await show(source, pair[1])];
  const what = `${pair[0].mapping.name} ${earlier.key}`;
  for (const [name, { literal, hash }] of earlier.values) {
    const other = later.values.get(name);
    if (other && other.hash !== hash)
      return `${what} has ${name} ${literal} at ${earlier.place}, and ${other.literal} at ${later.place}`;
  }
  return `${what} is at ${earlier.place} and at ${later.place}`;
}

export async function describeSharedId(source: RowSource, pair: Pair): Promise<string> {
  const [earlier, later] = [await show(source, pair[0]), await show(source, pair[1])];
  const [first, second] = pair.map(({ mapping }) => mapping.name);
  return `${earlier.key} has the tag ${first} at ${earlier.place}, and the tag ${second} at ${later.place}`;
}

async function show({ context, plan, chunks }: RowSource, { chunk, write, fileName }: Repeat): Promise<ShownWrite> {
  const own = chunks.find(({ index }) => index === chunk) as CheckedChunk;
  let row = 0;
  for (const range of await readRanges(context, plan, own.chunk)) {
    for (const scanner = scanRange(range); scanner.next(); row++) {
      if (row < write.row) continue;
      range.checker.select(scanner);
      const found = range.checker.rowWrites.find(({ writeIndex }) => writeIndex === write.writeIndex);
      if (found === undefined) break;
      const { mapping } = found;
      const cells = found.row ?? scanner;
      const render = (field: FieldWriter): string => {
        const out = new ByteWriter(64);
        field(cells, out);
        return shortened(out.view().toString());
      };
      const values = mapping.propertiesOf(cells).properties.map((property) => {
        const digest = new ValueDigest([property]);
        digest.take(cells);
        return [property.schema.name, { literal: render(property.write), hash: digest.halves.join() }] as const;
      });
      const key = render((from, out) => mapping.writeKey(from, out));
      const { line } = (await originalsOf(context.store, plan.files[range.file])?.at(scanner.line)) ?? scanner;
      return { place: `${fileName}:${line}`, key, values: new Map(values) };
    }
  }
  throw new Error(`${fileName} has lost a row since it was checked`);
}
