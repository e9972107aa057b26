import { parquetWriteBuffer } from 'hyparquet-writer';
import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

export function schemaOf(props) {
  return `CREATE SPACE s(partition_num=3, vid_type=INT64); USE s; CREATE TAG person(${props}); CREATE EDGE knows(since int);`;
}

export function configOf(...sources) {
  return { manager: { spaceName: 's' }, sources: sources.map((source) => ({ tags: [PERSON], ...source })) };
}

/** Takes its props from the header. */
export const PERSON = { name: 'person', id: { column: 'id' } };

export function listing(...names) {
  return [{ ...PERSON, props: names.map((name) => ({ name })) }];
}

/** Loads one file into the tag `person`. `people` has each one's properties by id. */
export async function loadFile(name, content, { props = 'name string, age int', source, more, ...options } = {}) {
  const sandbox = await sandboxWith(schemaOf(props));
  const config = { ...configOf({ path: name, ...source }), ...more };
  const run = async (given) => {
    const job = await runJob(sandbox, { ...options, ...given });
    const people = Object.fromEntries(job.graph.vertices.map(({ id, props }) => [id, props]));
    return { ...job, people, sandbox, repair: () => run({ folder: job.folder, repair: job.out }) };
  };
  return run({ files: { 'import.yaml': config, [name]: content } });
}

export function jsonLines(rows) {
  return rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');
}

export function parquetOf(columns, options) {
  const columnData = Object.entries(columns).map(([name, [type, data]]) => ({ name, type, data }));
  return Buffer.from(parquetWriteBuffer({ columnData, ...options }));
}

/** A struct in the binary protocol, from `[id, value]` pairs of bigints, strings and ready `[type, bytes]`. */
export function thriftStruct(fields) {
  const int = (value, length) =>
    Buffer.from(
      BigInt.asUintN(8 * length, BigInt(value))
        .toString(16)
        .padStart(2 * length, '0'),
      'hex',
    );
  const typed = (value) => {
    if (typeof value === 'bigint') return [10, int(value, 8)];
    return typeof value === 'string'
      ? [11, Buffer.concat([int(Buffer.byteLength(value), 4), Buffer.from(value)])]
      : value;
  };
  const pieces = fields.flatMap(([id, value]) => [Buffer.of(typed(value)[0]), int(id, 2), typed(value)[1]]);
  return Buffer.concat([...pieces, Buffer.of(0)]);
}
