import { seeded } from './random.ts';

// The rows of the workloads, as lines of CSV.

export interface Flaws {
  /** The share of rows with a cell that is not of its type. */
  readonly bad: number;
  /** The share of rows that repeat an earlier row's key. */
  readonly repeated: number;
}

export const CLEAN: Flaws = { bad: 0, repeated: 0 };
export const DIRTY: Flaws = { bad: 0.01, repeated: 0.05 };

export interface Person {
  readonly id: number;
  readonly name: string;
  readonly age: number | string;
  readonly score: string;
  readonly active: boolean;
  readonly joined: string;
}

const GIVEN_NAMES = [
  'Ada',
  'Björn',
  'Chloé',
  'Dmitri',
  'Élodie',
  'Femi',
  '晓明',
  'Hana',
  'Iñigo',
  'Jun',
  'Kofi',
  'Léa',
];
const FAMILY_NAMES = [
  'Müller',
  'Okafor',
  'Nguyễn',
  'Smith',
  'Иванова',
  '佐藤',
  'García',
  "O'Neil",
  'Kowalski',
  'Öztürk',
];
const WORDS = 'the ferry left port at dawn with forty cars and a naïve crew who had never crossed in fog'.split(' ');
const FIRST_ID = 1_000_000;
const DAY_MS = 86_400_000;
/** How far back a repeated edge may lie. */
const REMEMBERED_EDGES = 1 << 20;

export function* people(count: number, flaws: Flaws): Generator<string> {
  for (const person of persons(count, flaws)) yield personLine(person);
}

export function personLine({ id, name, age, score, active, joined }: Person): string {
  return `${id},"${name.replaceAll('"', '""')}",${age},${score},${active},${joined}`;
}

export function* persons(count: number, flaws: Flaws): Generator<Person> {
  const random = seeded(1);
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const days = dayNames();
  for (let row = 0, distinct = 0; row < count; row++) {
    const id = FIRST_ID + (distinct > 0 && random() < flaws.repeated ? Math.floor(random() * distinct) : distinct++);
    const nickname = random() < 0.05 ? ` "${pick(WORDS)}"` : '';
    const name = `${pick(FAMILY_NAMES)}, ${pick(GIVEN_NAMES)}${nickname}`;
    const age = random() < flaws.bad ? 'n/k' : 18 + Math.floor(random() * 70);
    yield { id, name, age, score: (random() * 100).toFixed(2), active: random() < 0.5, joined: pick(days) };
  }
}

/** In no order. A tenth of the people have nearly half of the ends. */
export function* friendships(count: number, peopleRows: number, flaws: Flaws): Generator<string> {
  const random = seeded(2);
  const population = Math.floor(peopleRows * (1 - 1.1 * flaws.repeated));
  const end = (): number => FIRST_ID + ((Math.floor(random() ** 3 * population) * 7919) % population);
  const isNew = pairFilter(count);
  const earlier: string[] = [];
  for (let row = 0; row < count; row++) {
    let key = row > 0 && random() < flaws.repeated ? earlier[Math.floor(random() * earlier.length)] : undefined;
    while (key === undefined) {
      const [source, destination] = [end(), end()];
      if (isNew(source, destination)) key = `${source},${destination}`;
    }
    earlier[row % REMEMBERED_EDGES] = key;
    const since = random() < flaws.bad ? 'n/k' : 1990 + Math.floor(random() * 36);
    yield `${key},${since},${random().toFixed(3)}`;
  }
}

/** After the id: the types of 29 columns. */
export const WIDE_TYPES: readonly string[] = Object.entries({
  int: 8,
  double: 5,
  bool: 2,
  date: 3,
  datetime: 3,
  string: 8,
}).flatMap(([type, count]) => Array<string>(count).fill(type));

export function* wideRecords(count: number): Generator<string> {
  const random = seeded(3);
  const below = (limit: number): number => Math.floor(random() * limit);
  const days = dayNames();
  const twoDigits = (limit: number): string => String(below(limit)).padStart(2, '0');
  const words = (length: number): string => Array.from({ length }, () => WORDS[below(WORDS.length)]).join(' ');
  const cells: Record<string, (column: number) => string | number | boolean> = {
    int: (column) => below(10 ** (1 + column)),
    double: () => (random() * 10_000).toFixed(3),
    bool: () => random() < 0.5,
    date: () => days[below(days.length)],
    datetime: () => `${days[below(days.length)]}T${twoDigits(24)}:${twoDigits(60)}:${twoDigits(60)}`,
    string: (column) => (column < WIDE_TYPES.length - 2 ? words(2) : `"${words(15)}, ${words(10 + below(20))}"`),
  };
  for (let row = 0; row < count; row++) {
    yield `${FIRST_ID + row},${WIDE_TYPES.map((type, column) => cells[type](column)).join(',')}`;
  }
}

function dayNames(): string[] {
  return Array.from({ length: 9000 }, (_, day) => new Date((11_000 + day) * DAY_MS).toISOString().slice(0, 10));
}

/** Never true twice for one pair. It also turns down a few that are new, which are simply drawn again. */
function pairFilter(count: number): (source: number, destination: number) => boolean {
  const bits = new Int32Array(2 ** Math.ceil(Math.log2(count)));
  return (source, destination) => {
    const hash = Math.imul(source, 0x9e3779b1) ^ Math.imul(destination ^ (destination >>> 9), 0x85ebca6b);
    const [word, bit] = [(hash >>> 3) & (bits.length - 1), 1 << ((source + destination) & 31)];
    const isNew = (bits[word] & bit) === 0;
    bits[word] |= bit;
    return isNew;
  };
}
