// kafkajs reads messages only as a member of a consumer group, so ranges are read with the parts below its API.
// They belong to the exact version in package.json, and the interop test holds them against a real broker.

declare module 'kafkajs/src/cluster/index.js' {
  import type { Cluster as PublicCluster } from 'kafkajs';

  const Cluster: new (options: object) => PublicCluster;
  export default Cluster;
}

declare module 'kafkajs/src/loggers/index.js' {
  export function createLogger(options: { level: number; logCreator: () => () => void }): object;
}

declare module 'kafkajs/src/network/socketFactory.js' {
  export default function socketFactory(): object;
}

declare module 'kafkajs/src/protocol/error.js' {
  export function createErrorFromCode(code: number): Error;
}

declare module 'kafkajs/src/protocol/requests/fetch/v10/request.js' {
  export default function fetchRequest(options: object): object;
}

declare module 'kafkajs/src/protocol/decoder.js' {
  export default class Decoder {
    constructor(bytes: Buffer);
    readInt16(): number;
    readInt32(): number;
    readInt64(): { toString(): string };
    readString(): string | null;
    readBytes(): Buffer | null;
    readArray<T>(item: () => T): T[];
    forward(bytes: number): void;
  }
}

declare module 'kafkajs/src/protocol/recordBatch/v0/decoder.js' {
  import type Decoder from 'kafkajs/src/protocol/decoder.js';

  export interface RecordBatch {
    readonly firstOffset: string;
    readonly lastOffsetDelta: number;
    readonly producerId: string;
    readonly inTransaction: boolean;
    readonly isControlBatch: boolean;
    readonly records: readonly { offset: string; timestamp: string; key: Buffer | null; value: Buffer | null }[];
  }

  export default function decodeBatch(decoder: Decoder): Promise<RecordBatch>;
}
