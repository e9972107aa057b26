// How people name tables, keys and references.

const ID_WORD = /^(v?id|key|code|no|nr|num|number|ref|uuid|guid|fk|pk|sk)$/;
/** In lower case, nothing else shows where the last word starts. */
const JOINED_ID = /^(.{3,}?)(id|key|code)$/;
const NOT_JOINED =
  /^(.*(paid|valid|void|fluid|liquid|solid|hybrid|grid|acid|avid)|rapid|[um]uid|[dm]onkey|turkey|hockey)$/;
const PREPOSITION = /^(to|of|by|via|in|at|on|from|for|with|under)$/;
const PERSON_ROLE =
  /^(by|author|owner|creator|moderator|assignee|reporter|sender|recipient|receiver|buyer|seller|follower|followee|followed|friend|spouse|father|mother|referrer|reviewer|approver)$/;
const IRREGULAR: Readonly<Record<string, string>> = { people: 'person', children: 'child', men: 'man', women: 'woman' };

/** `customerID`, `customer_id` and `Customer.id` have the same. */
export function wordsOf(name: string): string[] {
  const spaced = name.replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2').replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2');
  return spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function plain(name: string): string {
  return wordsOf(name).join('');
}

/** The same for a name's singular and its plural, though it may be neither. */
export function stemOf(name: string): string {
  const words = wordsOf(name);
  const last = words.pop() ?? '';
  const singular = Object.hasOwn(IRREGULAR, last) ? IRREGULAR[last] : last.replace(/(?<=[^sui])s$/, '');
  return words.join('') + singular.replace(/(?<=..)e$/, '').replace(/(?<=..)y$/, 'i');
}

/** The stems of the last words, from all of them down to one. */
export function tailsOf(words: readonly string[]): string[] {
  return words.map((_, at) => stemOf(words.slice(at).join('_')));
}

export interface ColumnName {
  /** What it names, less any word such as `id`. */
  readonly words: readonly string[];
  /** That word. */
  readonly idWord?: string;
}

/** A number at the end only tells two such columns apart, as in `person1_id` and `Person.id.1`. */
export function parseColumnName(name: string): ColumnName {
  const words = wordsOf(name).flatMap((word) => word.replace(/\d+$/, '') || []);
  const last = words.at(-1) ?? '';
  if (ID_WORD.test(last)) return { words: words.slice(0, -1), idWord: last };
  if (words.length > 1 && /^(id|fk)$/.test(words[0])) return { words: words.slice(1), idWord: words[0] };
  const [, subject, idWord] = (NOT_JOINED.test(last) ? null : JOINED_ID.exec(last)) ?? [];
  return idWord ? { words: [...words.slice(0, -1), subject], idWord } : { words };
}

export function isPreposition(word: string | undefined): boolean {
  return PREPOSITION.test(word ?? '');
}

/** `ship` and `shippers`, or `dept` and `departments`. */
export function isShortFor(word: string, name: string): boolean {
  return (
    word.length >= 3 &&
    new RegExp(`^${word.slice(0, 3)}${[...word.slice(3)].map((each) => `.*?${each}`).join('')}`).test(name)
  );
}

/** Whether a word names a part that a person plays, as `author` does, or `blocker` in the table `blocks`. */
export function isPersonRole(word: string, table: string): boolean {
  const verb = /^(.{4,})(er|or|ee|ed)$/.exec(word)?.[1];
  return PERSON_ROLE.test(word) || (verb !== undefined && verb === stemOf(table));
}

/** A name that nGQL takes with no backticks, where only spaces and hyphens stood in the way. */
export function graphName(name: string): string {
  return name.trim().replace(/[\s-]+/g, '_');
}

/** `has_customer` for `customer_id`, and `reportsTo` as it is. */
export function referenceName(column: string, table: string): string {
  const { words, idWord } = parseColumnName(column);
  if (words.length === 0) return graphName(`has_${table}`);
  const subject = idWord ? column.replace(new RegExp(`[\\W_]*${idWord}$|^${idWord}[\\W_]+`, 'i'), '') : column;
  const isVerb = /^(has|is)$/.test(words[0]) || words.some(isPreposition);
  return graphName(isVerb && words.length > 1 ? subject : `has_${wordsOf(subject).join('_')}`);
}

/** The `knows` of `person_knows_person`, given the tables at its ends. */
export function verbIn(name: string, from: string, to: string): string | undefined {
  const parts = name.split(/[\s_-]+/);
  const first = parts.findIndex((_, at) => stemOf(parts.slice(0, at + 1).join('_')) === stemOf(from));
  const last = parts.findIndex((_, at) => at > first + 1 && stemOf(parts.slice(at).join('_')) === stemOf(to));
  const verb = first < 0 || last < 0 ? '' : parts.slice(first + 1, last).join('_');
  return /^(to|2|x|and|has|)$/i.test(verb) ? undefined : verb;
}
