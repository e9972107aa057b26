/** What DynamoDB keeps beside an item's keys and value: its versions, token and expiry, and the attributes' names. */
const OVERHEAD_BYTES = 110;
const UNIT_BYTES = { read: 4096, write: 1024 };

/** Counts DynamoDB's capacity units for each partition key and second. Every read is a consistent one. */
export class CapacityMeter {
  readonly total = { read: 0, write: 0 };
  /** The most that any one key took in any one second. */
  readonly peak = { read: 0, write: 0 };
  #seconds = new Map();

  /** Starts the peaks afresh. */
  forget() {
    this.#seconds.clear();
    Object.assign(this.peak, { read: 0, write: 0 });
  }

  /** A write that fails its condition is charged too, and so is a read that finds nothing. */
  charge(call, [group, id, value], result) {
    const kind = call === 'put' || call === 'remove' ? 'write' : 'read';
    const items = kind === 'write' ? [{ id, value }] : [result?.items ?? result ?? []].flat();
    const bytes = items.reduce(
      (sum, item) => sum + OVERHEAD_BYTES + group.length + item.id.length + JSON.stringify(item.value ?? '').length,
      0,
    );
    const units = Math.max(1, Math.ceil(bytes / UNIT_BYTES[kind]));
    const key = `${kind} ${group} ${Math.floor(Date.now() / 1000)}`;
    this.#seconds.set(key, (this.#seconds.get(key) ?? 0) + units);
    this.total[kind] += units;
    this.peak[kind] = Math.max(this.peak[kind], this.#seconds.get(key));
  }
}
