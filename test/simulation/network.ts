import { EventEmitter } from 'node:events';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { replace } from './clock.ts';

const FIRST_PORT = 9669;

/** One end of a connection in memory. Its events belong to the process that opened it. */
class Socket extends EventEmitter {
  destroyed = false;
  peer;
  #clock;
  #process;
  #delayOf;
  #onread;
  /** When the last thing that it sent arrives, as nothing overtakes on a connection. */
  #arrivesAt = 0;

  constructor(clock, process, delayOf, onread) {
    super();
    this.#clock = clock;
    this.#process = process;
    this.#delayOf = delayOf;
    this.#onread = onread;
  }

  setNoDelay() {
    return this;
  }

  setKeepAlive() {
    return this;
  }

  cork() {}

  uncork() {}

  write(bytes) {
    if (this.destroyed) return false;
    const copy = Buffer.from(bytes);
    this.#send(this.#delayOf(copy), () => this.peer.#receive(copy));
    return true;
  }

  destroy() {
    if (this.destroyed) return this;
    this.destroyed = true;
    this.#clock.after(0, () => this.emit('close'), this.#process);
    this.#send(0, () => this.peer.destroy());
    return this;
  }

  #send(delayMs, arrive) {
    const { now } = this.#clock;
    this.#arrivesAt = Math.max(this.#arrivesAt + 0.001, now + delayMs);
    this.#clock.after(this.#arrivesAt - now, arrive, this.peer.#process);
  }

  #receive(bytes) {
    if (this.destroyed) return;
    if (!this.#onread) return void this.emit('data', bytes);
    const { buffer, callback } = this.#onread;
    for (let at = 0; at < bytes.length; at += buffer.length) callback(bytes.copy(buffer, 0, at), buffer);
  }
}

/**
 * Puts `net` in memory, on the clock, so that the real client and the real sandbox exchange their real bytes.
 * `delayOf` says how long a request takes. Returns the function that gives `net` back.
 */
export function installNetwork(clock, delayOf) {
  const acceptors = new Map();
  const createServer = (...args) => {
    const port = FIRST_PORT + acceptors.size;
    acceptors.set(port, args.at(-1));
    const server = new EventEmitter();
    const become = (listening, event) => () => {
      queueMicrotask(() => server.emit(event));
      return Object.assign(server, { listening });
    };
    return Object.assign(server, {
      listen: become(true, 'listening'),
      close: become(false, 'close'),
      address: () => ({ port }),
    });
  };
  const connect = ({ port, onread }) => {
    const client = new Socket(clock, clock.running, delayOf, onread);
    const server = new Socket(clock, clock.world, () => 0);
    [client.peer, server.peer] = [server, client];
    clock.after(0, () => acceptors.get(port)(server), clock.world);
    return client;
  };
  const restorers = [replace(net, 'createServer', createServer), replace(net, 'connect', connect)];
  syncBuiltinESMExports();
  return () => {
    for (const restore of restorers) restore();
    syncBuiltinESMExports();
  };
}
