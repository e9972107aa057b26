import { crc32, deflateRawSync } from 'node:zlib';
import { pack } from 'tar-stream';

const littleEndian = (...fields) =>
  Buffer.concat(
    fields.map(([length, value]) => {
      const bytes = Buffer.alloc(length);
      bytes.writeUIntLE(value, 0, length);
      return bytes;
    }),
  );

/** `files` is by name, or a list of pairs. `odd` overrides a field of every entry. */
export function zipOf(files, odd = {}) {
  const [bodies, index] = [[], []];
  let offset = 0;
  for (const [path, content] of Array.isArray(files) ? files : Object.entries(files)) {
    const [name, bytes] = [Buffer.from(path), Buffer.from(content)];
    const { method = 8, flags = 0, crc = crc32(bytes), size = bytes.length, mode = 0o100644 } = odd;
    const stored = method === 8 ? deflateRawSync(bytes, { level: 9 }) : bytes;
    const sizes = littleEndian([4, crc], [4, stored.length], [4, size], [2, name.length], [2, 0]);
    const common = Buffer.concat([littleEndian([2, 20], [2, flags], [2, method], [4, 0]), sizes]);
    const place = littleEndian([6, 0], [4, mode * 0x10000], [4, offset]);
    bodies.push(Buffer.concat([littleEndian([4, 0x04034b50]), common, name, stored]));
    index.push(Buffer.concat([littleEndian([4, 0x02014b50], [2, 0x314]), common, place, name]));
    offset += bodies.at(-1).length;
  }
  const [count, listed] = [index.length, Buffer.concat(index)];
  const end = littleEndian([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, listed.length], [4, offset], [2, 0]);
  return Buffer.concat([...bodies, listed, end]);
}

/** An object in place of a file's content is its header. */
export async function tarOf(files) {
  const tar = pack();
  for (const [name, content] of Object.entries(files)) {
    if (typeof content === 'string' || Buffer.isBuffer(content)) tar.entry({ name }, content);
    else tar.entry({ name, ...content });
  }
  tar.finalize();
  const pieces = [];
  for await (const piece of tar) pieces.push(piece);
  return Buffer.concat(pieces);
}

const escaped = (text) => text.replace(/[&<"]/g, (character) => `&#${character.charCodeAt(0)};`);
const relationships = (list) =>
  `<Relationships>${list.map(([type, target], at) => `<Relationship Id="r${at}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/**
 * Each sheet is its rows, or `{ rows, state, after }`. A cell is text, a number, `[number, format]`, or `{ xml }` for
 * what follows its name. A format is a pattern or a built-in number.
 */
export function workbookOf(sheets, { settings = '', strings, parts } = {}) {
  const formats = [0];
  const cell = (value) => {
    if (value === null) return '<c/>';
    if (typeof value === 'string') return `<c t="inlineStr"><is><t>${escaped(value)}</t></is></c>`;
    if (Array.isArray(value)) return `<c s="${formats.push(value[1]) - 1}"><v>${value[0]}</v></c>`;
    return value.xml ? `<c ${value.xml}</c>` : `<c><v>${value}</v></c>`;
  };
  const all = Object.entries(sheets).map(([name, own]) => ({ name, ...(Array.isArray(own) ? { rows: own } : own) }));
  const files = all.map(({ rows, after = '' }, at) => [
    `xl/${at}.xml`,
    `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cell).join('')}</row>`).join('')}</sheetData>${after}</worksheet>`,
  ]);
  const tabs = all.map(({ name, state = 'visible' }, at) => `<sheet name="${name}" state="${state}" r:id="r${at}"/>`);
  const patterns = formats.map((each, at) =>
    typeof each === 'string' ? `<numFmt numFmtId="${200 + at}" formatCode="${escaped(each)}"/>` : '',
  );
  const styles = formats.map((each, at) => `<xf numFmtId="${typeof each === 'string' ? 200 + at : each}"/>`);
  return zipOf({
    '[Content_Types].xml': '<Types/>',
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
    'xl/workbook.xml': `<workbook>${settings}<sheets>${tabs.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships([
      ...all.map((_, at) => ['worksheet', `${at}.xml`]),
      ['styles', '/xl/styles.xml'],
      ['sharedStrings', 'strings.xml'],
    ]),
    'xl/styles.xml': `<styleSheet><numFmts>${patterns.join('')}</numFmts><cellXfs>${styles.join('')}</cellXfs></styleSheet>`,
    'xl/strings.xml': `<sst>${strings ?? ''}</sst>`,
    ...Object.fromEntries(files),
    ...parts,
  });
}
