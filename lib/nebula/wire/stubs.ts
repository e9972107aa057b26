// The package's root needs a native addon, so only its generated Thrift stubs are imported.
import graphService from '@nebula-contrib/nebula-nodejs/nebula/interface/GraphService.js';
import graphTypes from '@nebula-contrib/nebula-nodejs/nebula/interface/graph_types.js';
import { FrameReader, FrameWriter } from './binary-protocol.ts';

/** Bytes as Latin-1 text, one character each. */
export type WireText = string;
export type WireProps = Readonly<Record<WireText, WireValue>>;

export interface WireDate {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export interface WireTime {
  readonly hour: number;
  readonly minute: number;
  readonly sec: number;
  readonly microsec: number;
}

export interface WireCoordinate {
  readonly x: number;
  readonly y: number;
}

export interface WireGeography {
  readonly ptVal: { readonly coord: WireCoordinate } | null;
  readonly lsVal: { readonly coordList: WireCoordinate[] } | null;
  readonly pgVal: { readonly coordListList: WireCoordinate[][] } | null;
}

export interface WireVertex {
  readonly vid: WireValue;
  readonly tags: { readonly name: WireText; readonly props: WireProps | null }[] | null;
}

export interface WireLink {
  /** Negative when the edge was walked against its direction. */
  readonly type: number;
  readonly name: WireText;
  readonly ranking: bigint;
  readonly props: WireProps | null;
}

export interface WireDataSet {
  readonly column_names: WireText[] | null;
  readonly rows: { readonly values: WireValue[] }[] | null;
}

/** A union: at most one field is set, and none means EMPTY. */
export interface WireValue {
  readonly nVal: number | null;
  readonly bVal: boolean | null;
  readonly iVal: bigint | null;
  readonly fVal: number | null;
  readonly sVal: WireText | null;
  readonly dVal: WireDate | null;
  readonly tVal: WireTime | null;
  readonly dtVal: (WireDate & WireTime) | null;
  readonly vVal: WireVertex | null;
  readonly eVal: (WireLink & { readonly src: WireValue; readonly dst: WireValue }) | null;
  readonly pVal: { readonly src: WireVertex; readonly steps: (WireLink & { readonly dst: WireVertex })[] } | null;
  readonly lVal: { readonly values: WireValue[] } | null;
  readonly mVal: { readonly kvs: WireProps } | null;
  readonly uVal: { readonly values: WireValue[] } | null;
  readonly gVal: WireDataSet | null;
  readonly ggVal: WireGeography | null;
  readonly duVal: { readonly seconds: bigint; readonly microseconds: number; readonly months: number } | null;
}

export interface Reply {
  readonly error_code: number;
  readonly error_msg: WireText | null;
}

export interface AuthReply extends Reply {
  readonly session_id: bigint | null;
  readonly time_zone_offset_seconds: number | null;
}

export interface ExecutionReply extends Reply {
  readonly data: WireDataSet | null;
  readonly space_name: WireText | null;
}

export interface Replies {
  verifyClientVersion: Reply;
  authenticate: AuthReply;
  execute: ExecutionReply;
}

type Receiver = (input: FrameReader, messageType: number, sequence: number) => void;

interface GeneratedClient {
  _reqs: Record<number, (error: unknown, reply?: Reply) => void>;
  send_verifyClientVersion(request: unknown): void;
  send_authenticate(user: Buffer, password: Buffer): void;
  send_execute(session: bigint, statement: Buffer): void;
  send_signout(session: bigint): void;
  recv_verifyClientVersion: Receiver;
  recv_authenticate: Receiver;
  recv_execute: Receiver;
}

const CLIENT_VERSION = Buffer.from('3.0.0');
const RECEIVERS = {
  verifyClientVersion: 'recv_verifyClientVersion',
  authenticate: 'recv_authenticate',
  execute: 'recv_execute',
} as const;

/** The stubs construct a protocol around their output for every call. Ours is both in one. */
function sameWriter(writer: FrameWriter): FrameWriter {
  return writer;
}

/** Turns graphd's calls into frames and frames into replies. A frame is valid until the next one is made. */
export class GraphCodec {
  readonly #writer = new FrameWriter();
  readonly #client: GeneratedClient = new graphService.Client(this.#writer, sameWriter);

  verifyClientVersion(): Buffer[] {
    this.#client.send_verifyClientVersion(new graphTypes.VerifyClientVersionReq({ version: CLIENT_VERSION }));
    return this.#writer.frame();
  }

  authenticate(user: string, password: string): Buffer[] {
    this.#client.send_authenticate(Buffer.from(user), Buffer.from(password));
    return this.#writer.frame();
  }

  execute(session: bigint, statement: Buffer): Buffer[] {
    this.#client.send_execute(session, statement);
    return this.#writer.frame();
  }

  signout(session: bigint): Buffer[] {
    this.#client.send_signout(session);
    return this.#writer.frame();
  }

  /** Keeps no reference to `frame`. Throws if it holds a Thrift exception, or no reply to that call. */
  decode(call: keyof Replies, frame: Buffer): Reply {
    let decoded: Reply | undefined;
    this.#client._reqs[0] = (error: unknown, reply?: Reply): void => {
      if (error) throw new Error(typeof error === 'string' ? error : (error as Error).message);
      decoded = reply;
    };
    const reader = new FrameReader(frame);
    this.#client[RECEIVERS[call]](reader, reader.readMessageBegin(), 0);
    if (typeof decoded?.error_code !== 'number') throw new Error('its reply is malformed');
    return decoded;
  }
}

export function wireText(text: WireText | null): string {
  return Buffer.from(text ?? '', 'latin1').toString();
}
