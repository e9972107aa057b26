import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { newProgram } from '../../lib/cli/program.ts';
import { respellFlags } from '../../lib/cli/spellings.ts';
import { parseConfig } from '../../lib/config-file/load.ts';
import { runCli } from '../support/cli.ts';
import { scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { FOLLOWED, pages, root, squeezed } from './pages.ts';

const wordsOf = (command) => command.match(/'[^']*'|\S+/g).map((word) => word.replace(/^'|'$/g, ''));
const anchorsOf = (text) =>
  [...text.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const commandsByName = new Map(newProgram().commands.map((command) => [command.name(), command]));

/** A block may show part of a config, a source or a mapping. */
function wholeConfig(part) {
  const tag = { name: 't', id: { column: 'id' } };
  if (part.props || part.filter) return wholeConfig({ sources: [{ path: 'a.csv', tags: [{ ...tag, ...part }] }] });
  return { manager: { spaceName: 's' }, ...part };
}

describe.each(pages)('$name', ({ name, text, blocks }) => {
  const inLanguage = (wanted) => blocks.filter(({ language }) => language === wanted).map(({ body }) => body);

  test('names only pages, headings and source files that exist', () => {
    const links = [...text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
      const target = join(root, path ? join(dirname(name), path) : name);
      return !existsSync(target) || (anchor && !anchorsOf(readFileSync(target, 'utf8')).includes(anchor));
    });
    const paths = [...text.matchAll(/`((?:lib|test|scripts|infra|bench)\/[\w./-]*)`/g)];
    const missing = [...links, ...paths.filter(([, path]) => !existsSync(join(root, path)))];
    expect(missing.map(([written]) => written)).toEqual([]);
  });

  test.each(inLanguage('yaml'))('has a valid config in YAML block %#', (body) => {
    const folder = scratchFolder({ 'ca.pem': rootCertificates[0], 'code.mjs': '' });
    const env = Object.fromEntries([...body.matchAll(/\$\{(\w+)\}/g)].map(([, variable]) => [variable, 'x']));
    const config = stringify(wholeConfig(parse(body))).replaceAll(/credentialsFile: .*/g, 'token: x');
    expect(parseConfig(config, join(folder, 'import.yaml'), env).warnings).toEqual([]);
  });

  const commands = inLanguage('sh').flatMap((body) => body.match(/^graphdrop [^#|>\n]*/gm) ?? []);
  test.each(commands)('has the flags of %s', (command) => {
    const words = respellFlags(wordsOf(command).slice(1));
    const { options } = commandsByName.get(words[0].startsWith('-') ? 'run' : words[0]);
    const known = ['-', '--help', ...options.flatMap(({ long, short }) => [long, short])];
    expect(words.filter((word) => word.startsWith('-') && !known.includes(word))).toEqual([]);
  });

  test.each(FOLLOWED.includes(name) ? [] : inLanguage('console'))(
    'prints what console block %# shows',
    async (body) => {
      const { address } = await sandboxWith('');
      const cwd = scratchFolder(Object.fromEntries(blocks.flatMap(({ file, body }) => (file ? [[file, body]] : []))));
      for (const [command, ...shown] of body
        .split(/^\$ /m)
        .slice(1)
        .map((step) => step.split('\n'))) {
        const { code, stdout, stderr } = await runCli([...wordsOf(command).slice(1), '--address', address], { cwd });
        expect(code, stdout + stderr).toBe(0);
        expect(squeezed(stdout)).toContain(squeezed(shown.join('\n')));
      }
    },
  );
});
