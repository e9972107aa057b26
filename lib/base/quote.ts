const MAX_SHOWN = 60;
// Control characters, line separators, and the marks that hide or reorder text.
const HIDDEN = /[\p{Cc}\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text that is safe to show on one line of a terminal: what would act, or not show, is spelt as an escape. */
export function printable(text: string): string {
  return text.replace(
    HIDDEN,
    (character: string): string =>
      SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A user's text as a message shows it: quoted, short, and with nothing that a terminal would act on. */
export function quote(text: string): string {
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}...` : text;
  return printable(JSON.stringify(shown));
}

export function shortened(text: string, length: number = 100): string {
  return text.length > length ? `${text.slice(0, length).replace(/\p{Cs}$/u, '')}…` : text;
}

/** The first few names, each quoted, and how many more there are. */
export function quoteSome(names: readonly string[], shown: number = 20): string {
  const more = names.length > shown ? ` and ${names.length - shown} more` : '';
  return names.slice(0, shown).map(quote).join(', ') + more;
}
