import { runJob } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';

export const SCHEMA = `
  CREATE SPACE s(vid_type=FIXED_STRING(16)); USE s;
  CREATE TAG person(name string, age int, born date); CREATE EDGE knows();`;

/** `props` are in the order of the columns that follow the id. */
export function people(path, csv = {}, props = ['name', 'age']) {
  const tag = { name: 'person', id: { index: 0 }, props: props.map((name, at) => ({ name, index: at + 1 })) };
  return { path, csv: { withHeader: false, ...csv }, tags: [tag] };
}

export function knows(path) {
  const edge = { name: 'knows', src: { id: { index: 0 } }, dst: { id: { index: 1 } }, props: [] };
  return { path, csv: { withHeader: false }, edges: [edge] };
}

export function importOf(sources, more) {
  return { client: { version: 'v3', address: '127.0.0.1:9669' }, manager: { spaceName: 's' }, sources, ...more };
}

export function lines(count, line) {
  return Array.from({ length: count }, (_, at) => `${line(at)}\n`).join('');
}

export async function load(sources, files, { config, schema = SCHEMA, ...options } = {}) {
  return runJob(await sandboxWith(schema), {
    files: { 'import.yaml': importOf(sources, config), ...files },
    ...options,
  });
}
