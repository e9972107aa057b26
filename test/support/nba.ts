import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { sortedGraph } from './graphs.ts';
import { sharedPath } from './shared.ts';

export const nbaFolder = sharedPath('data/nba');

export function nbaFiles() {
  return readdirSync(nbaFolder).filter((name) => name.endsWith('.csv'));
}

/** Asserts that a dumped space holds exactly what the files do, as csv-parse reads them. */
export function expectNbaGraph(graph) {
  const vertices = new Map();
  const edges = new Map();
  for (const file of nbaFiles()) {
    for (const row of parse(readFileSync(join(nbaFolder, file)), { columns: true })) {
      const columns = Object.keys(row).filter((column) => !column.startsWith(':'));
      const name = columns[0].split('.')[0];
      const props = Object.fromEntries(columns.map((column) => [column.split(/[.:]/)[1], row[column]]));
      const [id, src, dst] = ['VID', 'SRC_VID', 'DST_VID'].map((key) => row[`:${key}(string)`]);
      const rank = row[':RANK'] ?? '0';
      if (id !== undefined) vertices.set(`${name} ${id}`, { tag: name, id, props });
      else edges.set(`${name} ${src} ${dst} ${rank}`, { type: name, src, dst, rank, props });
    }
  }
  expect([vertices.size, edges.size]).toEqual([87, 243]);
  expect(sortedGraph(graph)).toEqual(sortedGraph({ vertices: [...vertices.values()], edges: [...edges.values()] }));
}
