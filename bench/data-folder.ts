import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export const SPACE = 'bench';
const PARTITIONS = 100;
const LINES_PER_WRITE = 20_000;

export function spaceWith(idType: string, statements: readonly string[]): string {
  const space = `CREATE SPACE ${SPACE}(partition_num=${PARTITIONS}, vid_type=${idType});`;
  return [space, `USE ${SPACE};`, ...statements].join('\n');
}

/** Files that are there already are used again. The schema is written last, and so marks them as whole. */
export function fillOnce(folder: string, schema: string, fill: () => void): void {
  const schemaFile = join(folder, 'schema.ngql');
  if (!existsSync(schemaFile)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    fill();
  }
  writeFileSync(schemaFile, schema);
}

export function appendLines(path: string, lines: Iterator<string>, count: number): void {
  for (let left = count; left > 0; left -= LINES_PER_WRITE) {
    const length = Math.min(LINES_PER_WRITE, left);
    appendFileSync(path, Array.from({ length }, () => `${lines.next().value}\n`).join(''));
  }
}
