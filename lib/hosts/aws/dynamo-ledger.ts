import { randomUUID } from 'node:crypto';
import {
  type AttributeValue,
  ConditionalCheckFailedException,
  DeleteItemCommand,
  type DynamoDBClient,
  GetItemCommand,
  PutItemCommand,
  paginateQuery,
  QueryCommand,
} from '@aws-sdk/client-dynamodb';
import type { LedgerItem } from '../../engine/host.ts';
import type { IdRange, LedgerCapacity, MeteredLedger } from '../../engine/metered-ledger.ts';
import { EXPIRY_ATTRIBUTE } from './deployment.ts';

/** Of an item's attributes. The value in `json` has a version of its own. */
const ITEM_FORMAT_VERSION = 1;

/** A partition serves 3,000 read units of 4 KB a second, and one reader takes a fifth of that. It takes 1,000 write units. */
export const DYNAMO_CAPACITY: LedgerCapacity = {
  bytesPerSecond: 600 * 4096,
  writeUnitsPerSecond: 240,
  tasksPerFile: 128,
};

type Attributes = Record<string, AttributeValue>;

/** When an item that is written to a group now may be deleted, in milliseconds. Undefined keeps it. */
type Expiry = (group: string) => number | undefined;

/** A table keyed by `group` and `id`. */
export class DynamoLedger implements MeteredLedger {
  readonly capacity: LedgerCapacity = DYNAMO_CAPACITY;
  readonly #client: DynamoDBClient;
  readonly #table: string;
  readonly #expiryOf: Expiry;

  constructor(client: DynamoDBClient, table: string, expiryOf: Expiry = () => undefined) {
    this.#expiryOf = expiryOf;
    this.#client = client;
    this.#table = table;
  }

  async get<T>(group: string, id: string): Promise<LedgerItem<T> | undefined> {
    const { Item } = await this.#client.send(
      new GetItemCommand({ TableName: this.#table, Key: keyOf(group, id), ConsistentRead: true }),
    );
    return Item && toLedgerItem<T>(Item);
  }

  async list<T>(group: string, idPrefix = ''): Promise<LedgerItem<T>[]> {
    const pages = paginateQuery(
      { client: this.#client },
      {
        TableName: this.#table,
        ConsistentRead: true,
        // DynamoDB refuses an empty string in a key condition.
        KeyConditionExpression: idPrefix ? '#group = :group AND begins_with(id, :prefix)' : '#group = :group',
        ExpressionAttributeNames: { '#group': 'group' },
        ExpressionAttributeValues: { ':group': { S: group }, ...(idPrefix && { ':prefix': { S: idPrefix } }) },
      },
    );
    const items: LedgerItem<T>[] = [];
    for await (const { Items = [] } of pages) {
      for (const item of Items) items.push(toLedgerItem<T>(item));
    }
    return items;
  }

  async page<T>(group: string, range: IdRange, limit: number): Promise<{ items: LedgerItem<T>[]; isLast: boolean }> {
    const { Items = [], LastEvaluatedKey } = await this.#client.send(
      new QueryCommand({
        TableName: this.#table,
        ConsistentRead: true,
        KeyConditionExpression: '#group = :group AND id BETWEEN :after AND :before',
        ExpressionAttributeNames: { '#group': 'group' },
        ExpressionAttributeValues: {
          ':group': { S: group },
          ':after': { S: range.after },
          ':before': { S: range.before },
        },
        Limit: limit + 1,
      }),
    );
    // BETWEEN takes in both ends.
    const items = Items.map(toLedgerItem<T>).filter(({ id }) => id !== range.after && id !== range.before);
    const isOver = LastEvaluatedKey === undefined || LastEvaluatedKey.id.S === range.before;
    return { items: items.slice(0, limit), isLast: isOver && items.length <= limit };
  }

  async put<T>(group: string, id: string, value: T, version: number): Promise<boolean> {
    // When an answer is lost, the SDK sends the put again. The token lets it recognise its own first attempt.
    const writeToken = { S: randomUUID() };
    const unchanged = version === 0 ? 'attribute_not_exists(id)' : 'version = :version';
    const expiry = this.#expiryOf(group);
    try {
      await this.#client.send(
        new PutItemCommand({
          TableName: this.#table,
          Item: {
            ...keyOf(group, id),
            formatVersion: { N: String(ITEM_FORMAT_VERSION) },
            version: { N: String(version + 1) },
            writeToken,
            ...(expiry && { [EXPIRY_ATTRIBUTE]: { N: String(Math.ceil(expiry / 1000)) } }),
            json: { S: JSON.stringify(value) },
          },
          ConditionExpression: `${unchanged} OR writeToken = :token`,
          ExpressionAttributeValues: { ':token': writeToken, ...(version > 0 && { ':version': { N: `${version}` } }) },
        }),
      );
      return true;
    } catch (error) {
      if (error instanceof ConditionalCheckFailedException) return false;
      throw error;
    }
  }

  async remove(group: string, id: string, version: number): Promise<boolean> {
    try {
      await this.#client.send(
        new DeleteItemCommand({
          TableName: this.#table,
          Key: keyOf(group, id),
          ConditionExpression: 'version = :version',
          ExpressionAttributeValues: { ':version': { N: String(version) } },
        }),
      );
      return true;
    } catch (error) {
      if (!(error instanceof ConditionalCheckFailedException)) throw error;
      const wasRetried = (error.$metadata.attempts ?? 1) > 1;
      return wasRetried && (await this.get(group, id)) === undefined;
    }
  }
}

function keyOf(group: string, id: string): Attributes {
  return { group: { S: group }, id: { S: id } };
}

function toLedgerItem<T>({ group, id, formatVersion, version, json }: Attributes): LedgerItem<T> {
  if (Number(formatVersion?.N) !== ITEM_FORMAT_VERSION) {
    throw new Error(
      `ledger item ${group.S} ${id.S} has format version ${formatVersion?.N}, and this graphdrop reads ` +
        `${ITEM_FORMAT_VERSION}; deploy the release that wrote it`,
    );
  }
  return { id: id.S as string, version: Number(version.N), value: JSON.parse(json.S as string) };
}
