import { peek } from '../../base/streams.ts';
import type { ReadOptions, RowBatch, StreamFormat } from '../format.ts';
import { areApocRows, flatRow, hasApocSections, readApocSections } from './apoc.ts';

/** A licence may stand before the root element. */
const SAMPLE_BYTES = 256 * 1024;
const PROLOG = /<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^>[]*(\[.*?\])?\s*>/gs;
const GRAPHML_ROOT = /^\s*<([\w.-]+:)?graphml[\s>/]/;

/** The format for a file that maps itself, which is read as a graph if it is GraphML or APOC's JSON. */
export function selfMapping(name: string, format: StreamFormat): StreamFormat {
  return { ...format, read: (bytes, options) => read(name, format, bytes, options) };
}

async function* read(
  name: string,
  format: StreamFormat,
  stream: AsyncIterable<Buffer>,
  options: ReadOptions,
): AsyncGenerator<RowBatch> {
  const { xml, json } = options.input;
  if (xml ?? json ?? !format.isText) return yield* format.read(stream, options);
  const { start, bytes } = await peek(stream, SAMPLE_BYTES);
  const text = start.toString('latin1', 0, SAMPLE_BYTES);
  if (name === 'xml') {
    if (!GRAPHML_ROOT.test(text.replace(PROLOG, ''))) return yield* format.read(bytes, options);
    return yield* (await import('./graphml.ts')).readGraphMl(bytes);
  }
  let isApoc: boolean | undefined = hasApocSections(text) || undefined;
  for await (const rows of isApoc ? readApocSections(bytes) : format.read(bytes, options)) {
    isApoc ??= areApocRows(rows);
    yield isApoc ? Array.from(rows, flatRow) : rows;
  }
}
