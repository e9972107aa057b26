import { withoutCompression } from '../../formats/registry.ts';
import { isSheetPath } from '../../formats/workbook/sheet-csv.ts';

/** How tools name the pieces of one table. */
const PIECE = /^((part|chunk|shard|batch|split)([\W_].*|\d*)|[^\p{L}]*|[^=]+=.*)$/iu;
/** Names that say nothing of what a table holds. */
const GENERIC = /^(data|export|output)$/i;
/** Between dots, these say how a file is stored, or which copy of a table it is. */
const QUALIFIER =
  /^([ctp]sv\d*|txt|dat|(nd)?jsonl?|xml|parq(uet)?|snappy|gz|zstd?|lz4|c\d{3}|v\d+|utf-?8|nodes|vertices|edges)$/i;
const DEFAULT_SCHEMA = /^(public|dbo|main|default)$/i;
/** The ending of an archive, which stands in its members' paths as a folder. */
const CONTAINER = /(?<=.)\.(zip|tar(\.\w+)?|t(gz|bz2?|zst))$/i;
const UNNAMED_SHEET =
  /^(sheet|table|tabelle|feuille|feuil|hoja|foglio|planilha|folha|blad|ark|arkusz|list|sayfa|лист|工作表|シート|시트) ?\d+$/iu;
const FOLDERS_TRIED = 3;

const UUID = String.raw`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`;

/** Where the part of a name starts that a writer made up. */
const GENERATED = new RegExp(
  [
    // Athena and Trino: the query's id.
    String.raw`^\d{8}_\d{6}_\d{5}_`,
    // Hive.
    String.raw`^(\d{6}_\d+(_copy_\d+)*|bucket_\d{5}(_\d+)?)$`,
    // Glue.
    '^run-.*part-',
    // Firehose: the stream's version, the time and a UUID.
    String.raw`-\d+-\d{4}(-\d\d){5}-${UUID}`,
    // pyarrow, and any other writer of random names.
    String.raw`(^|[\W_])(${UUID}|[\da-f]{32})`,
  ].join('|'),
  'i',
);
/** Redshift puts this after the prefix that it was given. */
const SLICE = /_?\d{4}_part_\d+$/;

/** The tags or edge types that a file may be named after: its own name, and then its folders, nearest first. */
export function namesIn(path: string): string[] {
  const [file, ...outside] = path.normalize('NFC').split('/').reverse();
  const folders = outside.map((name) => name.replace(CONTAINER, ''));
  if (isSheetPath(path)) return namesOfSheet(file.replace(/\.csv$/i, ''), outside.toReversed().join('/'));
  const [first, ...dotted] = withoutCompression(file)
    .replace(/(?<=.)\.[^.]*$/, '')
    .split('.');
  const near = folders.filter((name) => !PIECE.test(name) && GENERATED.exec(name)?.index !== 0).slice(0, FOLDERS_TRIED);
  // Of schema.table, the table. The others still name a tag that the space has, as in person.eu.csv.
  const parts = [first, ...dotted.filter((part) => !QUALIFIER.test(part) && !PIECE.test(part))];
  const [table, ...outer] = PIECE.test(first) && !/^\d+$/.test(first) ? [first] : parts.reverse();
  const [stem] = table.replace(SLICE, '').split(GENERATED);
  const own = [...spellingsOf(stem), ...outer.filter((part) => !DEFAULT_SCHEMA.test(part)).flatMap(spellingsOf)];
  const isGeneric = GENERIC.test(own[spellingsOf(stem).length - 1]);
  const before = isGeneric ? near : GENERATED.test(table) ? near.filter((name) => !GENERIC.test(name)) : [];
  const names = [...before, ...own, ...near].filter((name) => !PIECE.test(name));
  return names.length > 0 ? [...new Set(names)] : [first];
}

/** A sheet that nobody has named goes by its workbook. */
function namesOfSheet(sheet: string, workbook: string): string[] {
  const own =
    UNNAMED_SHEET.test(sheet) || GENERIC.test(sheet) ? [] : spellingsOf(sheet).filter((name) => !PIECE.test(name));
  return [...new Set([...own, ...namesIn(workbook), sheet])];
}

/** With and without the number at its end. */
function spellingsOf(stem: string): string[] {
  const unnumbered = stem.replace(/[\s_(-][\d\s_()-]*$/, '');
  // A number of four digits or more is a date or a piece, which would give each file a table of its own.
  return /\d{4}/.test(stem.slice(unnumbered.length)) ? [unnumbered] : [stem, unnumbered];
}
