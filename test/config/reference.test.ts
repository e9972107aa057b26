import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { listKeys } from '../../lib/config/key-types.ts';
import { configKeys } from '../../lib/config/keys.ts';
import { ACTIONS } from '../../lib/config/model.ts';
import { load } from './support.ts';

const docs = new URL('../../docs/', import.meta.url);
const manual = readdirSync(docs)
  .filter((name) => name.endsWith('.md'))
  .map((name) => readFileSync(new URL(name, docs), 'utf8'))
  .join('\n');
const page = readFileSync(new URL('../../docs/configuration.md', import.meta.url), 'utf8');

describe('docs/configuration.md', () => {
  it('names every key and mode', () => {
    const named = new Set([...manual.matchAll(/`(?:\w+\.)*(\w+)`/g)].map((match) => match[1]));
    const names = [...listKeys(configKeys).map(({ name }) => name), ...ACTIONS];
    expect(names).toContain('alternativeColumns');
    expect(names.filter((name) => !named.has(name))).toEqual([]);
  });

  it('opens with an example that loads', () => {
    const config = load(/```yaml\n(.*?)```/s.exec(page)[1], { NEBULA_PASSWORD: 'p' });
    expect(config).toMatchObject({ warnings: [], import: { space: 'library' } });
  });
});

describe('the definition of the keys', () => {
  it('describes every key', () => {
    expect(listKeys(configKeys).filter(({ schema }) => !schema.description)).toEqual([]);
  });

  it('converts to a JSON Schema with its defaults', () => {
    const schema = z.toJSONSchema(configKeys, { io: 'input' });
    expect(schema.required).toEqual(['manager', 'sources']);
    expect(schema.properties.manager.properties.batch.default).toBe(128);
  });
});
