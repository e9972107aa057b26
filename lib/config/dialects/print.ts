import { Document, isScalar, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import type { Written, WrittenMap, WrittenScalar } from '../document.ts';

const SECRET_KEY = /^(password|passphrase|accessKeySecret|token|keyData|credentialsJSON|authorization)$/i;
/** Text that means the same with no quotes, wherever it stands. */
const PLAIN_TEXT = /^(?!(true|false|null|yes|no|on|off|y|n)$)[a-z./][\w./-]*$/i;
const MAX_FLOW_KEYS = 6;

/** A config as YAML. A secret that is written in it is left out, or read from the environment. */
export function printConfig(config: WrittenMap, comment: readonly string[]): string {
  const notes = [...comment];
  const document = new Document(toNode(config, [], notes));
  document.commentBefore = notes.map((line) => ` ${line}`).join('\n');
  return document.toString({ lineWidth: 120 });
}

function toNode(written: Written, path: readonly string[], notes: string[]): Node {
  if (written.kind === 'scalar') return toScalar(written);
  if (written.kind === 'list') {
    const list = new YAMLSeq();
    list.items = written.items.map((item, at) => toNode(item, [...path, String(at + 1)], notes));
    list.flow = list.items.every(isOneLine);
    return list;
  }
  const map = new YAMLMap();
  for (const [key, { value }] of written.entries) {
    const keys = [...path, key];
    if (!isSecret(key, value)) map.items.push(new Pair(new Scalar(key), toNode(value, keys, notes)));
    else if (keys.join('.') === 'client.password') notes.push('The password is left out: set NEBULA_PASSWORD.');
    else {
      const variable = keys.join('_').replace(/\W/g, '_').toUpperCase();
      notes.push(`A secret is left out: set ${variable}.`);
      map.items.push(new Pair(new Scalar(key), new Scalar(`\${${variable}}`)));
    }
  }
  map.flow = path.length > 1 && map.items.length <= MAX_FLOW_KEYS && map.items.every(({ value }) => isOneLine(value));
  return map;
}

function isSecret(key: string, value: Written): boolean {
  return SECRET_KEY.test(key) && value.kind === 'scalar' && value.text !== '' && !value.text.includes('${');
}

function isOneLine(node: unknown): boolean {
  return isScalar(node) && node.value !== null && node.type !== Scalar.BLOCK_LITERAL && String(node.value).length < 60;
}

/** Quotes matter: `0` is a column and `"0"` is text, and `null` is no value. */
function toScalar({ text, quoted, isJsonNull }: WrittenScalar): Scalar {
  if (isJsonNull || (!quoted && text === '')) return Object.assign(new Scalar(null), { source: '' });
  if (!quoted && /^(0|-?[1-9]\d{0,14})$/.test(text)) return new Scalar(Number(text));
  if (!quoted && /^(true|false)$/.test(text)) return new Scalar(text === 'true');
  if (!quoted && /^(~|null|Null|NULL)$/.test(text)) return Object.assign(new Scalar(null), { source: text });
  const scalar = new Scalar(text);
  if (text.includes('\n')) scalar.type = Scalar.BLOCK_LITERAL;
  else if (!PLAIN_TEXT.test(text)) scalar.type = Scalar.QUOTE_SINGLE;
  return scalar;
}
