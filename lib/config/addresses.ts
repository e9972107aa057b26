const DEFAULT_PORT = 9669;

/** Reads `host:port,host:port`, with IPv6 hosts in brackets and 9669 as the default port. Undefined if malformed. */
export function parseAddresses(text: string): string[] | undefined {
  const addresses = new Set<string>();
  for (const item of text.split(',')) {
    if (item.trim() === '') continue;
    const match = /^([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i.exec(item.trim());
    const port = Number(match?.[2] ?? DEFAULT_PORT);
    if (!match || port < 1 || port > 65535) return undefined;
    addresses.add(`${match[1]}:${port}`);
  }
  return addresses.size > 0 ? [...addresses] : undefined;
}
