export function parseJsonLines(bytes) {
  return String(bytes)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
