import { z } from 'zod';
import { bare, keyTraits } from '../lib/config/key-types.ts';
import { configKeys } from '../lib/config-file/keys.ts';
import { commandReference } from './command-reference.ts';

const FROM_ENVIRONMENT = { type: 'string', pattern: '\\$\\{' };

/** The files that are made from the definition of the config's keys and of the commands, by path. */
export function generatedFiles(): Record<string, string> {
  return {
    'config.schema.json': `${JSON.stringify(jsonSchema(), undefined, 1)}\n`,
    'docs/reference.md': referencePage(),
    'docs/commands.md': commandReference(),
  };
}

/** As lenient as the reader, which takes a number for text, a choice in any case and `${NAME}` anywhere. */
function jsonSchema(): object {
  return z.toJSONSchema(configKeys, {
    io: 'input',
    target: 'draft-7',
    reused: 'ref',
    override({ jsonSchema: key }): void {
      const { type, enum: choices, description: _description, default: _default, ...rest } = key;
      if (choices) {
        const anyCase = choices.map((choice) =>
          String(choice).replace(/[a-z.]/gi, (c) => `[${c.toLowerCase()}${c.toUpperCase()}]`),
        );
        replace(key, [{ enum: choices }, { type: 'string', pattern: `^(${anyCase.join('|')})$` }, FROM_ENVIRONMENT]);
      } else if (type === 'string')
        replace(key, [{ ...rest, type }, { type: 'number' }, { type: 'boolean' }, { type: 'null' }]);
      else if (type === 'integer' || type === 'number' || type === 'boolean')
        replace(key, [{ ...rest, type }, FROM_ENVIRONMENT]);
    },
  });
}

function replace(key: Record<string, unknown>, anyOf: readonly object[]): void {
  for (const name of Object.keys(key)) if (name !== 'description' && name !== 'default') delete key[name];
  key.anyOf = anyOf;
}

function referencePage(): string {
  const blocks = [{ path: 'top level', block: configKeys as z.ZodObject }];
  const signatureOf = ({ shape }: z.ZodObject): string =>
    JSON.stringify(Object.entries(shape).map(([name, key]) => [name, key.description]));
  const sections: string[] = [];
  for (const { path, block } of blocks) {
    const rows = Object.entries<z.ZodType>(block.shape).map(([name, key]) => {
      const inner = blockIn(key);
      const own = { path: block === configKeys ? name : `${path}.${name}`, block: inner as z.ZodObject };
      const linked =
        inner &&
        (blocks.find((each) => signatureOf(each.block) === signatureOf(inner)) ?? blocks[blocks.push(own) - 1]);
      const link = linked && `[block](#${linked.path.replaceAll('.', '').toLowerCase()})`;
      const meaning = key.description?.replace(/[<|*\\]/g, '\\$&');
      return `| \`${name}\`${keyTraits.get(key)?.own ? ' +' : ''} | ${kindOf(bare(key), link)} | ${defaultOf(key)} | ${meaning} |`;
    });
    sections.push(`## ${path}\n\n| key | takes | default | meaning |\n| --- | --- | --- | --- |\n${rows.join('\n')}\n`);
  }
  const opening =
    "# Config reference\n\nEvery key, generated from the config's definition by `npm run generate`. Those marked + are graphdrop's own. " +
    '[Configuration](configuration.md) explains how they work together.\n';
  return [opening, ...sections].join('\n');
}

function blockIn(key: z.ZodType): z.ZodObject | undefined {
  const type = bare(key);
  if (type instanceof z.ZodArray) return blockIn(type.element as z.ZodType);
  if (type instanceof z.ZodUnion) return (type.options as z.ZodType[]).map(blockIn).find(Boolean);
  return type instanceof z.ZodObject ? type : undefined;
}

function kindOf(type: z.ZodType, link: string | undefined): string {
  if (type instanceof z.ZodArray) return `list of ${kindOf(type.element as z.ZodType, link)}`;
  if (type instanceof z.ZodUnion)
    return (type.options as z.ZodType[]).map((option) => kindOf(option, link)).join(' or ');
  if (type instanceof z.ZodEnum) return type.options.map((option) => `\`${option}\``).join(', ');
  if (type instanceof z.ZodRecord) return 'names with values';
  if (type instanceof z.ZodUnknown) return '';
  return type instanceof z.ZodNumber ? 'number' : type instanceof z.ZodBoolean ? 'flag' : (link ?? 'text');
}

function defaultOf(key: z.ZodType): string {
  if (key === bare(key)) return 'required';
  const value = key instanceof z.ZodDefault || key instanceof z.ZodPrefault ? key.def.defaultValue : undefined;
  return value === undefined || value === '' || typeof value === 'object' ? '' : `\`${value}\``;
}
