import { describe } from '../../mapping/bind/match-properties.ts';
import { EMPTY, type GraphValue, isKind } from '../../nebula/value-types.ts';
import { countDoubt, type Doubt } from '../doubts.ts';
import { type Cell, EMPTY_ID, type RowFormat } from '../formats/row-format.ts';
import { inSchemaOrder, keyWidth, type StoredRow } from '../read/reader.ts';
import { type KeyField, lacksOptionalId, loadedKey, storedKey } from './key-field.ts';
import type { Member } from './members.ts';
import type { Undone } from './path.ts';
import type { PropertyField } from './property-field.ts';
import { spellPlainly } from './spell.ts';

export interface LookUp {
  /** The properties under each key, or undefined where that tag or edge is absent. */
  properties(member: Member, keys: Buffer[]): Promise<(ReadonlyMap<string, GraphValue> | undefined)[]>;
  edgesFrom(member: Member, ids: Buffer[]): Promise<StoredRow[]>;
}

export interface BuiltRow {
  readonly cells: Cell[];
  /** What each member has in the graph. That of a member that was looked up holds no key. */
  readonly stored: (StoredRow | undefined)[];
  /** The key of each member that was looked up and found. */
  readonly joinedKeys: (string | undefined)[];
  isAmbiguous: boolean;
}

/** Makes a file's rows from the stored rows of its first member, and proves that they would load as those again. */
export class RowBuilder {
  readonly members: readonly Member[];
  /** Every stored row of the first member has a row in the file. */
  readonly takesAll: boolean;
  readonly #width: number;
  readonly #fidelity: RowFormat['fidelity'];
  /** The properties of each member that could load as something else. */
  readonly #unsure: readonly (readonly PropertyField[])[];
  readonly #constants: readonly PropertyField[];

  constructor(members: readonly Member[], width: number, fidelity: RowFormat['fidelity']) {
    const [lead] = members;
    const keyColumns = lead.keys.flatMap(({ path }) => path.columns);
    const uses = [...keyColumns, ...members.flatMap(({ props }) => props.flatMap(({ path }) => path.columns))];
    const isShared = (column: number): boolean => uses.indexOf(column) !== uses.lastIndexOf(column);
    this.members = members;
    this.#constants = lead.props.filter(({ path }) => path.columns.length === 0);
    this.takesAll =
      this.#constants.length === 0 &&
      lead.keys.every(({ path }) => path.isDirect) &&
      new Set(keyColumns).size === keyColumns.length;
    this.#width = width;
    this.#fidelity = fidelity;
    this.#unsure = members.map(({ props }) =>
      props.filter(({ isSure, path }) => fidelity !== 'display' && (!isSure || path.columns.some(isShared))),
    );
  }

  /** A stored row that the mapping could not have made, as one whose id lacks its prefix, gives no row. */
  async build(page: readonly StoredRow[], lookUp: LookUp): Promise<BuiltRow[]> {
    let rows = page.flatMap((stored) => this.#start(stored) ?? []);
    for (let at = 1; at < this.members.length; at++) {
      if (this.members[at].isFollowed) rows = await this.#follow(at, rows, lookUp);
      else await this.#join(at, rows, lookUp);
    }
    for (const { props, labelColumn } of this.members) {
      for (const { cells } of rows) {
        if (labelColumn !== undefined) cells[labelColumn] = '+';
        for (const prop of props) prop.fillAlternatives(cells);
      }
    }
    return rows;
  }

  keyOf({ stored, joinedKeys }: BuiltRow, member: number): string | undefined {
    return member > 0 ? joinedKeys[member] : storedKey(stored[0] as StoredRow, this.members[0].element.kind === 'edge');
  }

  describeRow(row: BuiltRow): string {
    return Buffer.from(this.keyOf(row, 0) ?? '', 'latin1').toString();
  }

  /** Notes each way in which the row is not what the graph holds. */
  check(row: BuiltRow, doubts: Doubt[]): void {
    const note = (subject: string, problem: string, detail?: string): void =>
      countDoubt(doubts, subject, problem, () => this.describeRow(row) + (detail ? `: ${detail}` : ''));
    const [lead] = this.members;
    if (row.isAmbiguous)
      note(lead.element.name, 'a value splits into its columns in several ways; the first was taken');
    if (this.#fidelity === 'plain' && loadedKey(lead.keys, row.cells, false) !== this.keyOf(row, 0)) {
      note(lead.element.name, 'an id is empty or not UTF-8, which only escaped CSV holds');
    }
    for (const [at, { element, keys, props }] of this.members.entries()) {
      const stored = row.stored[at];
      if (!stored) {
        if (this.#fidelity !== 'display' && !lacksOptionalId(keys, row.cells))
          note(element.name, `a row has no such ${describe(element)}, so its cells are blank`);
        continue;
      }
      for (const { name, position } of props) {
        if (isUnreadable(stored[position]))
          note(`${element.name}.${name}`, 'the server could not read a value; NULL was written');
      }
      for (const prop of this.#unsure[at]) {
        const difference = !isUnreadable(stored[prop.position]) && prop.difference(stored[prop.position], row.cells);
        if (difference) note(`${element.name}.${prop.name}`, 'a value would not load again as it is', difference);
      }
    }
  }

  #start(stored: StoredRow): BuiltRow | undefined {
    const [lead] = this.members;
    const row: BuiltRow = {
      cells: Array(this.#width).fill(undefined),
      stored: [stored],
      joinedKeys: [],
      isAmbiguous: false,
    };
    // An id that is one cell decides that cell. Any other is easier to take apart once the properties are in.
    fillKeys(lead, stored, row, ({ path }) => path.isDirect);
    fillProps(lead, stored, row);
    if (this.takesAll) return row;
    fillKeys(lead, stored, row, ({ path }) => !path.isDirect);
    const hasConstants = this.#constants.every((prop) => !prop.difference(stored[prop.position], row.cells));
    return hasConstants && loadedKey(lead.keys, row.cells, this.#fidelity !== 'plain') === this.keyOf(row, 0)
      ? row
      : undefined;
  }

  /** A source with several edges gets a row for each. Its other rows repeat the first, so that rows do not multiply. */
  async #follow(at: number, rows: readonly BuiltRow[], lookUp: LookUp): Promise<BuiltRow[]> {
    const member = this.members[at];
    const sources = rows.map(({ cells }) => loadedKey(member.keys.slice(0, 1), cells, this.#fidelity !== 'plain'));
    const wanted = [...new Set(sources)].filter((id) => id !== undefined);
    const edges = new Map<string | undefined, StoredRow[]>(wanted.map((id) => [id, []]));
    const ids = wanted.map((id) => Buffer.from(id, 'latin1'));
    for (const edge of await lookUp.edgesFrom(member, ids)) edges.get(storedKey(edge, false))?.push(edge);
    return rows.flatMap((row, index) => {
      const made = (edges.get(sources[index]) ?? []).flatMap((edge) => this.#withEdge(at, row, edge) ?? []);
      if (made.length === 0) return row;
      edges.set(sources[index], [made[0].stored[at] as StoredRow]);
      return made;
    });
  }

  /** Undefined for an edge that the mapping could not have made of this row. */
  #withEdge(at: number, { cells, stored, joinedKeys, isAmbiguous }: BuiltRow, edge: StoredRow): BuiltRow | undefined {
    const member = this.members[at];
    const row = { cells: [...cells], stored: [...stored], joinedKeys: [...joinedKeys], isAmbiguous };
    [row.stored[at], row.joinedKeys[at]] = [edge, storedKey(edge, true)];
    fillKeys(member, edge, row, ({ path }) => path.isDirect);
    fillProps(member, edge, row);
    fillKeys(member, edge, row, ({ path }) => !path.isDirect);
    return loadedKey(member.keys, row.cells, this.#fidelity !== 'plain') === row.joinedKeys[at] ? row : undefined;
  }

  async #join(at: number, rows: readonly BuiltRow[], lookUp: LookUp): Promise<void> {
    const member = this.members[at];
    const keys = rows.map(({ cells }) => loadedKey(member.keys, cells, this.#fidelity !== 'plain'));
    const wanted = [...new Set(keys)].filter((key) => key !== undefined);
    const answers = await lookUp.properties(
      member,
      wanted.map((key) => Buffer.from(key, 'latin1')),
    );
    const found = new Map<string | undefined, (typeof answers)[number]>(
      wanted.map((key, index) => [key, answers[index]]),
    );
    const noKey: GraphValue[] = Array(keyWidth(member.element)).fill(EMPTY);
    for (const [index, row] of rows.entries()) {
      const props = found.get(keys[index]);
      if (!props) continue;
      const stored = [...noKey, ...inSchemaOrder(member.element, props)];
      row.stored[at] = stored;
      row.joinedKeys[at] = keys[index];
      fillProps(member, stored, row);
    }
  }
}

function isUnreadable(value: GraphValue): boolean {
  return isKind(value, 'empty') || isKind(value, 'bad-null');
}

function noteUndone(row: BuiltRow, outcome: Undone): void {
  row.isAmbiguous ||= outcome === 'ambiguous';
}

function fillKeys({ keys }: Member, stored: StoredRow, row: BuiltRow, isWanted: (key: KeyField) => boolean): void {
  for (const [at, key] of keys.entries()) {
    if (!isWanted(key)) continue;
    const text = spellPlainly(stored[at]);
    noteUndone(row, key.path.undo(text.length === 0 ? EMPTY_ID : text, row.cells));
  }
}

function fillProps({ props }: Member, stored: StoredRow, row: BuiltRow): void {
  for (const prop of props) {
    const value = stored[prop.position];
    noteUndone(row, prop.fill(isUnreadable(value) ? null : value, row.cells));
  }
}
