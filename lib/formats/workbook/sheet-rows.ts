import { quote } from '../../base/quote.ts';
import { FormatError, MisfitError } from '../format.ts';
import { cellName, columnOf, MAX_COLUMNS, MAX_ROWS } from './cell-names.ts';
import type { NumberSpeller } from './number-formats.ts';
import { CellText, type SharedStrings } from './strings.ts';
import { type Attributes, damagedWorkbook, type PartListener } from './xml-part.ts';

/** What the sheets of one workbook share. */
export interface WorkbookParts {
  readonly strings: SharedStrings;
  readonly spellers: readonly (NumberSpeller | undefined)[];
  /** Its writer asks that it be calculated when it is opened, so its formulas' values may be stand-ins. */
  readonly isUncalculated: boolean;
}

/** A row that has a value. */
export interface SheetRow {
  readonly number: number;
  /** It has holes where cells are empty. */
  readonly cells: string[];
  /** Those of 16 digits, with their columns. */
  readonly longIntegers: readonly (readonly [column: number, value: number])[];
}

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const SHORT_INTEGER = /^(0|-?[1-9]\d{0,14})$/;
/** A number whose point may group thousands, and one that has a decimal comma. */
const DOUBTFUL_TEXTS = [/^-?[1-9]\d{0,2}\.\d{3}$/, /^-?\d[\d.]*,(\d{1,2}|\d{4,})$/];
const CALCULATE = 'open the workbook in Excel or LibreOffice and save it, which calculates its formulas';

/** Turns the XML of a sheet into rows of text. */
export class SheetRows implements PartListener {
  /** How many columns the sheet says that it has. Writers are often wrong about it. */
  statedWidth = 0;
  readonly errors = { count: 0, first: '' };
  readonly #rows: SheetRow[] = [];
  readonly #workbook: WorkbookParts;
  readonly #decimal: string;
  /** By column, the first text of each of `DOUBTFUL_TEXTS`. Absent if the config says what the decimal mark is. */
  readonly #doubts: Map<number, string[]> | undefined;
  readonly #text = new CellText();
  /** By column: its first formula while all have the value 0, and null once one has another. */
  readonly #zeroFormulas = new Map<number, string | null>();
  /** The columns with an integer of 16 digits whose last is not 0, which shows that their writer cut off none. */
  readonly #exactColumns = new Set<number>();
  #longIntegers: [column: number, value: number][] = [];
  #isInData = false;
  #row = 0;
  #column = -1;
  #cells: string[] = [];
  #cell: Attributes = {};
  #hasFormula = false;
  #hasValue = false;

  constructor(workbook: WorkbookParts, decimal: string | undefined) {
    this.#workbook = workbook;
    this.#decimal = decimal ?? '.';
    this.#doubts = decimal === undefined ? new Map() : undefined;
  }

  open(name: string, attributes: Attributes): void {
    if (!this.#isInData) {
      if (name === 'dimension') this.statedWidth = columnOf(attributes.ref?.split(':').at(-1) ?? '') + 1;
      this.#isInData = name === 'sheetData';
    } else if (name === 'c') this.#openCell(attributes);
    else if (name === 'row') this.#openRow(attributes);
    else if (name === 'f') this.#hasFormula = true;
    else {
      // Some writers give an inline string a value too.
      if (name === 'is') this.#text.take();
      this.#hasValue = true;
      this.#text.open(name);
    }
  }

  text(text: string): void {
    this.#text.text(text);
  }

  close(name: string): void {
    if (!this.#isInData) return;
    if (name === 'c') {
      const text = this.#valueOf(this.#text.take());
      if (text !== '') this.#cells[this.#column] = text;
    } else if (name === 'row') {
      if (this.#cells.length > 0)
        this.#rows.push({ number: this.#row, cells: this.#cells, longIntegers: this.#longIntegers });
    } else if (name === 'sheetData') this.#isInData = false;
    else this.#text.close(name);
  }

  /** The rows that were read and not yet taken, once there are `least` of them. */
  take(least: number): SheetRow[] {
    const rows = this.#rows.length < least ? [] : this.#rows.splice(0);
    for (const { cells, longIntegers } of rows) {
      for (const [column, value] of longIntegers) if (this.#exactColumns.has(column)) cells[column] = String(value);
    }
    return rows;
  }

  /** Some programs write 0 for every formula, and leave the calculation to Excel. */
  refuseStandIns(): void {
    const cell = [...this.#zeroFormulas.values()].find((first) => first !== null);
    if (cell)
      throw new FormatError(
        `the formula in ${cell} was never calculated, and has 0 in place of its value; ${CALCULATE}`,
      );
  }

  #openRow({ r }: Attributes): void {
    const row = r === undefined ? this.#row + 1 : Number(r);
    if (!(Number.isInteger(row) && row > this.#row && row <= MAX_ROWS)) {
      throw damagedWorkbook(`row ${row} is out of order, or past the last that a sheet has`);
    }
    [this.#row, this.#column, this.#cells, this.#longIntegers] = [row, -1, [], []];
  }

  #openCell(attributes: Attributes): void {
    this.#column = attributes.r === undefined ? this.#column + 1 : columnOf(attributes.r);
    if (this.#column < 0 || this.#column >= MAX_COLUMNS || this.#cells[this.#column] !== undefined) {
      throw damagedWorkbook(`row ${this.#row} has a cell twice, or in no column`);
    }
    this.#cell = attributes;
    this.#hasFormula = this.#hasValue = false;
  }

  #valueOf(stored: string): string {
    const { t: type = 'n' } = this.#cell;
    if (this.#hasFormula) this.#checkFormula(stored, type);
    if (stored === '') return '';
    switch (type) {
      case 'n':
        return this.#numberText(stored.trim());
      case 's':
        return this.#checkText(
          this.#workbook.strings.at(Number(stored)) ?? this.#refuse('refers to a text that is not there'),
        );
      case 'b':
        return String(/1|true/i.test(stored));
      case 'e':
        if (this.errors.count++ === 0) this.errors.first = `${stored.slice(0, 20)} in ${this.#name}`;
        return stored;
      default:
        return this.#checkText(stored);
    }
  }

  /** A sheet's own numbers have a point, so one that is stored as text cannot be read by the marks of the others. */
  #checkText(text: string): string {
    const kind = this.#doubts ? DOUBTFUL_TEXTS.findIndex((pattern) => pattern.test(text)) : -1;
    if (kind < 0) return text;
    const seen = this.#doubts?.get(this.#column) ?? [];
    this.#doubts?.set(this.#column, seen);
    seen[kind] ??= `${quote(text)} in ${this.#name}`;
    if (!seen[0] || !seen[1]) return text;
    throw new MisfitError(
      `${seen[0]} is stored as text, and its point may group thousands, as ${seen[1]} has a decimal comma; set csv.decimal to "," if it does, and else to "."`,
    );
  }

  #checkFormula(stored: string, type: string): void {
    if (stored === '' && !(this.#hasValue && (type === 'str' || type === 'inlineStr'))) {
      throw new FormatError(`the formula in ${this.#name} was never calculated, so it has no value; ${CALCULATE}`);
    }
    if (!this.#workbook.isUncalculated) return;
    if (stored !== '0') this.#zeroFormulas.set(this.#column, null);
    else if (!this.#zeroFormulas.has(this.#column)) this.#zeroFormulas.set(this.#column, this.#name);
  }

  /** Excel keeps 15 digits of what is typed. A longer number gets an exponent, so that it passes for no exact integer. */
  #numberText(stored: string): string {
    const spell = this.#workbook.spellers[Number(this.#cell.s ?? 0)];
    if (spell === undefined && SHORT_INTEGER.test(stored)) return stored;
    const value = NUMBER.test(stored) ? Number(stored) : this.#refuse('should hold a number, and does not');
    if (Math.abs(value) < 1e15) return spell?.(value) ?? String(value).replace('.', this.#decimal);
    if (Number.isSafeInteger(value)) {
      if (value % 10 !== 0) this.#exactColumns.add(this.#column);
      this.#longIntegers.push([this.#column, value]);
    }
    return value.toExponential().toUpperCase().replace('.', this.#decimal);
  }

  #refuse(fault: string): never {
    throw damagedWorkbook(`${this.#name} ${fault}`);
  }

  get #name(): string {
    return cellName(this.#column, this.#row);
  }
}
