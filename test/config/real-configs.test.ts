import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadConfig } from '../../lib/config-file/load.ts';
import { casesFolder } from '../support/cases.ts';
import { sharedPath } from '../support/shared.ts';
import { problemsOf } from './support.ts';

const folders = { 'nebula-importer': sharedPath('peers/nebula-importer'), 'the acceptance cases': casesFolder };

for (const [name, folder] of Object.entries(folders)) {
  const files = folder ? readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.yaml')) : [];

  describe.skipIf(!folder)(`the configs of ${name}`, () => {
    it('are there', () => {
      expect(files.length).toBeGreaterThan(10);
    });

    it.each(files)('%s loads, but for a key file that is not here', (file) => {
      const path = join(folder, file);
      const { sources, files: v2Files } = parse(readFileSync(path, 'utf8'));
      if (sources?.some((source) => source.sftp?.keyFile)) {
        return expect(problemsOf(() => loadConfig(path, {}))).toEqual([
          expect.stringMatching(/keyFile: .* cannot be read/),
        ]);
      }
      const config = loadConfig(path, {});
      if (v2Files) return expect(config.import.sources).toHaveLength(v2Files.length);
      expect(config.warnings).toEqual([]);
      expect(config.import.sources.map(({ mappings }) => mappings.map((mapping) => mapping.name))).toEqual(
        sources.map(({ tags = [], edges = [] }) => [...tags, ...edges].map((mapping) => mapping.name)),
      );
    });
  });
}
