const MAX_SHOWN = 60;

/** A user's text as a message shows it: quoted, short, and with nothing that a terminal would act on. */
export function quote(text: string): string {
  const shown = text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}...` : text;
  return printable(JSON.stringify(shown));
}

export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}
