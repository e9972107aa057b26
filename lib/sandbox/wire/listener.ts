import { once } from 'node:events';
import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { ProtocolError } from './bytes.ts';
import { CallReader } from './frames.ts';
import type { Call, Fields, Message } from './thrift.ts';

export const LOOPBACK = '127.0.0.1';

/** A reply, or no reply, or the end of the connection. */
export type Answer = Pick<Message<Fields>, 'type' | 'body'> | 'silence' | 'drop';

/** Accepts connections on loopback, and answers their calls in order. */
export class Listener {
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();
  readonly #answer: (call: Call) => Answer;
  #down = false;

  constructor(answer: (call: Call) => Answer) {
    this.#answer = answer;
    this.#server = createServer({ noDelay: true }, (socket: Socket): void => this.#accept(socket));
  }

  /** Resolves to the port. */
  async listen(port: number): Promise<number> {
    await once(this.#server.listen(port, LOOPBACK), 'listening');
    return (this.#server.address() as AddressInfo).port;
  }

  setDown(down: boolean): void {
    this.#down = down;
    if (down) for (const socket of this.#sockets) socket.destroy();
  }

  async close(): Promise<void> {
    if (!this.#server.listening) return;
    this.setDown(true);
    await once(this.#server.close(), 'close');
  }

  #accept(socket: Socket): void {
    // A client that goes away is no fault of the server's.
    socket.on('error', (): Socket => socket.destroy());
    if (this.#down) {
      socket.destroy();
      return;
    }
    const calls = new CallReader();
    this.#sockets.add(socket);
    socket.on('close', (): boolean => this.#sockets.delete(socket));
    socket.on('data', (piece: Buffer): void => {
      calls.append(piece);
      try {
        this.#serve(socket, calls);
      } catch (error) {
        socket.destroy();
        if (!(error instanceof ProtocolError)) throw error;
      }
    });
  }

  #serve(socket: Socket, calls: CallReader): void {
    for (let call = calls.next(); call && !socket.destroyed; call = calls.next()) {
      const answer = this.#answer(call);
      if (answer === 'drop') socket.destroy();
      else if (answer !== 'silence')
        socket.write(call.encodeReply({ name: call.name, sequence: call.sequence, ...answer }));
    }
  }
}
