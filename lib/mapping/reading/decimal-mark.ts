import { hasOwnFractions } from '../mapped-table.ts';
import { nameColumns } from './column-uses.ts';
import { type ColumnEvidence, type Sighting, showSighting, sightingOf, UNTRACED, WHOLE_FILE } from './evidence.ts';
import { type DecimalMark, NO_NUMBER, SIGNS, SPACED, signOfNumber, WHOLE } from './number-signs.ts';
import type { ColumnReading, ColumnUse, FileFacts, Finding, ReadingRule } from './rule.ts';
import { contradicted, type Proofs, waysShown } from './two-ways.ts';

interface NumberColumn extends ColumnUse {
  readonly signs: ColumnEvidence;
  readonly proofs: Proofs<DecimalMark>;
}

/** A reading, and what is said of the columns that have it. */
type Decision = readonly [reading: ColumnReading, note?: string];

const NAMES = { '.': 'a decimal point', ',': 'a decimal comma' } as const;
const OTHER = { '.': ',', ',': '.' } as const;
const NUMBER_SIGNS = [WHOLE, SPACED, ...Object.values(SIGNS).flatMap((byMark) => Object.values(byMark))];
/** A column with no type yet is one of numbers while its other cells are fewer than this. */
const STRAY_SHARE = 0.01;

/** Whether `12.500` is twelve and a half, or a thousand times that. */
export const decimalMark: ReadingRule = { watches, signOfCell: signOfNumber, needsSettling, settle };

function watches({ kind }: ColumnUse): boolean {
  return kind === 'integer' || kind === 'float' || kind === 'untyped';
}

function ambiguous(signs: ColumnEvidence | undefined, mark: DecimalMark): Sighting | undefined {
  return sightingOf(signs, SIGNS.either[mark], SIGNS.round[mark]);
}

function proofsIn(signs: ColumnEvidence | undefined): Proofs<DecimalMark> {
  const proof = (mark: DecimalMark): Sighting | undefined =>
    sightingOf(signs, SIGNS.fraction[mark], SIGNS.grouped[mark]);
  return { '.': proof('.'), ',': proof(',') };
}

/** A format that has numbers of its own spells them with a point. Beside those, text is only held to the config's mark. */
function columnsOf({ uses, evidence, table }: FileFacts): NumberColumn[] {
  const isOpen = ({ column, format }: ColumnUse): boolean =>
    !table.hasDecimalPoints || (format.decimal === ',' && !hasOwnFractions(table, [column]));
  const isText = (column: number): boolean =>
    !table.dialect.escaped || (table.types?.[column] ?? 'string') === 'string';
  return uses
    .filter((use) => watches(use) && isOpen(use) && isText(use.column))
    .map((use) => ({ ...use, signs: evidence[use.column] ?? {}, proofs: proofsIn(evidence[use.column]) }));
}

function needsSettling(file: FileFacts): boolean {
  return columnsOf(file).some(({ signs, proofs, format, kind }) => {
    if (format.decimal !== undefined) return proofs[OTHER[format.decimal]] !== undefined;
    if (proofs[','] || ambiguous(signs, ',') || signs[SIGNS.grouped['.']] || signs[SPACED]) return true;
    return ambiguous(signs, '.') !== undefined && (kind === 'integer' || !proofs['.']);
  });
}

function settle(file: FileFacts): Finding {
  const numbers = columnsOf(file).filter((column) => isNumbers(column, file));
  const hasPoints = numbers.some(
    ({ signs, proofs }) =>
      proofs['.'] || (file.table.dialect.delimiter === ',' && !proofs[','] && ambiguous(signs, '.')),
  );
  // Beside decimal points, `10,20` is more likely a list than a number.
  const lists = numbers.filter(
    ({ column, kind, signs, proofs, format }) =>
      hasPoints &&
      kind === 'untyped' &&
      !format.decimal &&
      proofs[','] &&
      !(file.siblings?.[column] ?? signs)[SIGNS.grouped[',']],
  );
  const others = numbers.filter((column) => !lists.includes(column));
  const inFile = waysShown(others.map(proofsForOthers));
  const columns: Record<number, ColumnReading> = {};
  const noted = new Map<string, number[]>();
  for (const { column } of lists) columns[column] = { decimal: '.' };
  for (const own of others.filter(({ format }) => format.decimal === undefined)) {
    const [reading, note] = decide(own, inFile, file) ?? [];
    if (reading) columns[own.column] = reading;
    if (note) noted.set(note, [...(noted.get(note) ?? []), own.column]);
  }
  const notes = [...noted].map(([note, own]) => `Numbers in ${nameColumns(file.table, own)} ${note}.`);
  return { columns, notes, refusal: file.isRepair ? undefined : whyNotTheSetting(file, numbers) };
}

function isNumbers({ column, kind, signs }: NumberColumn, { siblings }: FileFacts): boolean {
  if (kind !== 'untyped') return true;
  // Spaces alone also group the digits of phone numbers.
  const inParts = siblings?.[column] ?? signs;
  if (signs[SPACED] && !sightingOf(inParts, ...NUMBER_SIGNS.filter((sign) => sign !== SPACED))) return false;
  const [numbers, strays] = [sightingOf(signs, ...NUMBER_SIGNS)?.count ?? 0, signs[NO_NUMBER]?.count ?? 0];
  return strays < (numbers + strays) * STRAY_SHARE;
}

/** A fraction in an integer may be a slip, so it says nothing of other columns. */
function proofsForOthers({ kind, signs, proofs }: NumberColumn): Proofs<DecimalMark> {
  return kind === 'integer' ? { '.': signs[SIGNS.grouped['.']], ',': signs[SIGNS.grouped[',']] } : proofs;
}

function decide(own: NumberColumn, inFile: [DecimalMark, Sighting][], file: FileFacts): Decision | undefined {
  const { signs, proofs, kind } = own;
  const inColumn = waysShown([proofs]);
  const shown = inColumn.length > 0 ? inColumn : inFile;
  const [dotted, withComma] = [ambiguous(signs, '.'), ambiguous(signs, ',')];
  const hasMarks = inColumn.length > 0 || dotted || withComma || signs[SPACED];
  if (shown.length === 2) {
    const both = shown.map(([, proof]) => showSighting(proof)).join(' and ');
    return hasMarks ? doubt(`${both} have different decimal marks`) : undefined;
  }
  if (shown.length === 0 && signs[SPACED])
    return doubt('their digits are grouped, and nothing shows their decimal mark');
  if (shown.length === 0) return dotted && whyDoubtful(own, dotted, file);
  const [[mark, proof]] = shown;
  if (dotted && mark === ',' && inColumn.length === 0 && isCommaUnlikely(file))
    return doubt(`${showSighting(proof)} may have a decimal comma or be a list`);
  const note = `are read with ${NAMES[mark]}${proof.cell ? `, as in ${showSighting(proof)}` : ', as others in the file are'}`;
  if (mark === ',') return [{ decimal: mark }, hasMarks ? note : undefined];
  if (withComma || signs[SIGNS.grouped['.']] || signs[SPACED])
    return [{ decimal: mark }, `${note}, and may have grouped thousands`];
  return dotted && kind === 'integer' ? [{ decimal: mark }] : undefined;
}

/** A comma-separated file seldom has decimal commas, so it takes a grouped number to turn other columns. */
function isCommaUnlikely(file: FileFacts): boolean {
  return file.table.dialect.delimiter === ',' && !columnsOf(file).some(({ signs }) => signs[SIGNS.grouped[',']]);
}

/** Where nothing shows the mark, `1.250` is as it looks, unless there is a sign that its point groups. */
function whyDoubtful({ column, signs, kind }: NumberColumn, dotted: Sighting, file: FileFacts): Decision | undefined {
  const { delimiter } = file.table.dialect;
  // What writes 950 with no fraction would write 25.000 and 12.500 without their zeros.
  const odd = kind === 'integer' || delimiter === ';' ? dotted : signs[SIGNS.round['.']];
  if (odd && signs[WHOLE]) return doubt('some have a point before three digits, and others are plain integers');
  const telling = file.uses.filter((use) => use.column === column || use.kind === 'float');
  if (telling.some((use) => proofsIn(file.siblings?.[use.column])[',']))
    return doubt('another file with these columns has decimal commas');
  if (file.evidence[WHOLE_FILE]?.[UNTRACED] && delimiter !== ',')
    return doubt('nothing is known of the file that these rows come from');
  return undefined;
}

function doubt(why: string): Decision {
  return [{ doubtsMarks: true }, `are read only where they can mean one thing, as ${why}`];
}

function whyNotTheSetting({ table }: FileFacts, numbers: readonly NumberColumn[]): string | undefined {
  const configured = numbers.flatMap(({ column, signs, proofs, format: { decimal } }) => {
    if (decimal === undefined) return [];
    const hasAmbiguous = !!(ambiguous(signs, '.') ?? ambiguous(signs, ','));
    return [{ column, decimal, agreeing: proofs[decimal], against: proofs[OTHER[decimal]], hasAmbiguous }];
  });
  const { column = 0, decimal, against } = contradicted(configured) ?? {};
  if (!against || !decimal) return undefined;
  return `decimal is set to "${decimal}", but ${nameColumns(table, [column])} has ${NAMES[OTHER[decimal]]}, as in ${showSighting(against)}; set decimal to "${OTHER[decimal]}" for it, or fix those cells`;
}
