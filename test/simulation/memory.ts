/** An object store, without its delays. */
export class MemoryStore {
  readonly objects;

  constructor(files = {}) {
    this.objects = new Map(Object.entries(files).map(([key, content]) => [key, Buffer.from(content)]));
  }

  read(key, range) {
    const bytes = this.objects.get(key);
    if (bytes === undefined) throw new Error(`there is no object ${key}`);
    const part = bytes.subarray(range?.start, range?.end);
    // Not from Node's pool: a reader is promised memory that nothing else shares.
    return Buffer.allocUnsafeSlow(part.length).fill(part.length > 0 ? part : 0);
  }

  write(key, bytes) {
    this.objects.set(key, bytes);
  }
}

/** A ledger, without its delays. Items are frozen, so readers can share them and a task that changes one throws. */
export class MemoryLedger {
  #groups = new Map();

  get(group, id) {
    return this.#groups.get(group)?.get(id);
  }

  list(group, idPrefix = '') {
    const items = [...(this.#groups.get(group)?.values() ?? [])];
    return items.filter(({ id }) => id.startsWith(idPrefix)).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  put(group, id, value, version) {
    if ((this.get(group, id)?.version ?? 0) !== version) return false;
    if (!this.#groups.has(group)) this.#groups.set(group, new Map());
    this.#groups.get(group).set(id, deepFreeze({ id, version: version + 1, value: JSON.parse(JSON.stringify(value)) }));
    return true;
  }

  remove(group, id, version) {
    return this.get(group, id)?.version === version && this.#groups.get(group).delete(id);
  }
}

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) deepFreeze(part);
  return Object.freeze(value);
}
