import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));

export const pages = [...readdirSync(root), ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`)]
  .filter((name) => name.endsWith('.md'))
  .map((name) => {
    const text = readFileSync(join(root, name), 'utf8');
    const blocks = [...text.matchAll(/^```(\w+) ?(.*)\n([\s\S]*?)^```/gm)];
    return { name, text, blocks: blocks.map(([, language, file, body]) => ({ language, file, body })) };
  });

/** On these pages each step builds on the last, so they are followed from the top, in a shell. */
export const FOLLOWED = ['README.md', 'docs/tutorial.md'];

export const squeezed = (text) => text.replace(/[\s|]+/g, ' ').trim();
