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

export class MemoryScratch {
  #files = new Map();

  create(key) {
    const parts = [];
    return {
      append: (bytes) => parts.push(Buffer.from(bytes)),
      close: async () => void this.#files.set(key, Buffer.concat(parts)),
    };
  }

  async read(key, into) {
    return this.#files.get(key)?.copy(into) ?? 0;
  }

  remove(key) {
    this.#files.delete(key);
  }
}

/** A ledger, without its delays. Items are frozen, so readers can share them and a task that changes one throws. */
export class MemoryLedger {
  #groups = new Map();
  /** Each group's ids, in order. */
  #ids = new Map();

  get(group, id) {
    return this.#groups.get(group)?.get(id);
  }

  list(group, idPrefix = '') {
    return (this.#ids.get(group) ?? []).filter((id) => id.startsWith(idPrefix)).map((id) => this.get(group, id));
  }

  page(group, { after, before }, limit) {
    const ids = this.#ids.get(group) ?? [];
    const from = countUpTo(ids, after);
    const found = ids.slice(from, from + limit + 1).filter((id) => id < before);
    return { items: found.slice(0, limit).map((id) => this.get(group, id)), isLast: found.length <= limit };
  }

  put(group, id, value, version) {
    if ((this.get(group, id)?.version ?? 0) !== version) return false;
    if (!this.#groups.has(group)) {
      this.#groups.set(group, new Map());
      this.#ids.set(group, []);
    }
    if (version === 0) this.#ids.get(group).splice(countUpTo(this.#ids.get(group), id), 0, id);
    this.#groups.get(group).set(id, deepFreeze({ id, version: version + 1, value: JSON.parse(JSON.stringify(value)) }));
    return true;
  }

  remove(group, id, version) {
    if (this.get(group, id)?.version !== version) return false;
    this.#ids.get(group).splice(countUpTo(this.#ids.get(group), id) - 1, 1);
    return this.#groups.get(group).delete(id);
  }
}

function countUpTo(sorted, id) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= id) low = middle + 1;
    else high = middle;
  }
  return low;
}

function deepFreeze(value) {
  if (typeof value === 'object' && value !== null) for (const part of Object.values(value)) deepFreeze(part);
  return Object.freeze(value);
}
