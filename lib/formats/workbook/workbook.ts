import { posix } from 'node:path';
import type { Member } from '../archive/member.ts';
import { FormatError, MisfitError } from '../format.ts';
import { localName } from '../xml/parser.ts';
import { readSpellers } from './number-formats.ts';
import type { WorkbookParts } from './sheet-rows.ts';
import { type SheetOptions, sheetText } from './sheet-text.ts';
import { SharedStrings, unescaped } from './strings.ts';
import { type Attributes, damagedWorkbook, isOn, parsePart } from './xml-part.ts';

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  read(options: SheetOptions): AsyncIterable<Buffer>;
}

interface Relationship {
  readonly id?: string;
  /** The last word of its type, such as `worksheet`. */
  readonly type: string;
  readonly part?: Member;
}

const MAX_SHEETS = 10_000;
const SAVE_AS = 'save it as an Excel workbook (.xlsx), or as CSV';

/** The sheets of an Excel workbook in the order of their tabs, or undefined if the zip file is no document at all. */
export async function openWorkbook(members: readonly Member[]): Promise<Sheet[] | undefined> {
  const parts = new Map(members.map((member) => [member.path.toLowerCase(), member]));
  if (parts.has('mimetype') && parts.has('content.xml'))
    throw new MisfitError(`it is an OpenDocument file; ${SAVE_AS}`);
  if (parts.has('index/document.iwa')) throw new MisfitError(`it is a file of Apple's Numbers or Pages; ${SAVE_AS}`);
  if (!parts.has('[content_types].xml')) return undefined;
  const main = (await relationshipsOf('', parts)).find(({ type }) => type === 'officeDocument')?.part;
  if (main === undefined) throw damagedWorkbook('it has no main part');
  if (main.path.endsWith('.bin')) throw new MisfitError(`it is a binary workbook (.xlsb); ${SAVE_AS}`);

  const tabs: Attributes[] = [];
  let [root, is1904, isUncalculated] = ['', false, false];
  await parsePart(main, {
    open(name, attributes) {
      root ||= name;
      if (root !== 'workbook')
        throw new MisfitError('it is an Office document, and no workbook; save its table as CSV');
      if (name === 'sheet') tabs.push(attributes);
      else if (name === 'workbookPr') is1904 ||= isOn(attributes.date1904);
      else if (name === 'calcPr') isUncalculated = isOn(attributes.fullCalcOnLoad);
    },
  });
  if (tabs.length > MAX_SHEETS) throw new FormatError(`it has more than ${MAX_SHEETS} sheets; split it`);
  const related = await relationshipsOf(main.path, parts);
  const partOf = (wanted: string): Member | undefined => related.find(({ type }) => type === wanted)?.part;
  const workbook: WorkbookParts = {
    strings: await SharedStrings.read(partOf('sharedStrings')),
    spellers: await readSpellers(partOf('styles'), is1904),
    isUncalculated,
  };
  const byId = new Map(related.map((relationship) => [relationship.id, relationship]));
  return tabs.flatMap(({ name = '', state = 'visible', ...others }): Sheet[] => {
    const { type = 'worksheet', part } =
      byId.get(Object.entries(others).find(([key]) => localName(key) === 'id')?.[1]) ?? {};
    // Charts and macros have tabs too.
    if (type !== 'worksheet') return [];
    if (part === undefined) throw damagedWorkbook(`the sheet ${JSON.stringify(name)} is missing`);
    return [
      { name: unescaped(name), isHidden: state !== 'visible', read: (options) => sheetText(part, workbook, options) },
    ];
  });
}

/** What a part refers to or, for no path, the whole file. */
async function relationshipsOf(path: string, parts: ReadonlyMap<string, Member>): Promise<Relationship[]> {
  const { dir, base } = posix.parse(path);
  const find = (target: string): Member | undefined =>
    parts.get(posix.resolve('/', dir, target).slice(1).toLowerCase());
  const list = find(`_rels/${base}.rels`);
  const found: Relationship[] = [];
  const open = (name: string, { Id: id, Type = '', Target = '' }: Attributes): void => {
    if (name === 'Relationship') found.push({ id, type: posix.basename(Type), part: find(Target) });
  };
  if (list) await parsePart(list, { open });
  return found;
}
