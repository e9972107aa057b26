import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import {
  CreateTableCommand,
  type CreateTableInput,
  DynamoDBClient,
  waitUntilTableExists,
} from '@aws-sdk/client-dynamodb';
import { Clock } from './clock.ts';
import { ACCOUNT, type Authorize, operationOf, REGION, type Service, ServiceError, serveJson } from './http.ts';
import { errorDocument, S3StandIn } from './s3.ts';
import { SqsStandIn } from './sqs.ts';

const dynalite: (options: { createTableMs: number }) => Server = createRequire(import.meta.url)('dynalite');

/** The access key that may do anything. A function's access key is the name of its role. */
const OWNER = 'owner';

export interface ClientConfig {
  readonly endpoint: string;
  readonly region: string;
  readonly credentials: { readonly accessKeyId: string; readonly secretAccessKey: string };
}

export function tableArn(name: string): string {
  return `arn:aws:dynamodb:${REGION}:${ACCOUNT}:table/${name}`;
}

/** S3, SQS, DynamoDB and Secrets Manager, in memory behind one loopback port. */
export class Services {
  readonly clock = new Clock();
  readonly s3 = new S3StandIn(this.clock);
  readonly sqs = new SqsStandIn(this.clock);
  /** Values by ARN. */
  readonly secrets = new Map<string, string>();
  /** The calls that a role's policy refused. */
  readonly denied: string[] = [];
  isAllowed: (role: string, action: string, resource: string) => boolean = () => false;
  readonly #server = createServer((request, response) => void this.#serve(request, response));
  readonly #dynalite = dynalite({ createTableMs: 0 });
  readonly #tables: string[] = [];

  static async start(): Promise<Services> {
    const services = new Services();
    // No idle connection is closed under a client that is about to use it.
    services.#server.keepAliveTimeout = 0;
    await once(services.#server.listen(0, '127.0.0.1'), 'listening');
    return services;
  }

  get endpoint(): string {
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** For any of the SDK's clients. */
  get clientConfig(): ClientConfig {
    return { endpoint: this.endpoint, region: REGION, credentials: { accessKeyId: OWNER, secretAccessKey: 'none' } };
  }

  queueUrl(name: string): string {
    return `${this.endpoint}/${ACCOUNT}/${name}`;
  }

  async createTable(table: CreateTableInput & { TableName: string }): Promise<void> {
    const client = new DynamoDBClient(this.clientConfig);
    await client.send(new CreateTableCommand(table));
    await waitUntilTableExists({ client, minDelay: 0.02, maxDelay: 0.1, maxWaitTime: 30 }, table);
    client.destroy();
    this.#tables.push(table.TableName);
  }

  async close(): Promise<void> {
    const closed = once(this.#server.close(), 'close');
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, caller, name] = request.headers.authorization?.match(/Credential=([^/]+)\/\d+\/[^/]+\/([^/]+)\//) ?? [];
    const authorize: Authorize = (action, resource) => {
      if (caller === OWNER || this.isAllowed(caller, action, resource)) return;
      this.denied.push(`${caller} may not ${action} on ${resource}`);
      throw new ServiceError(403, 'AccessDenied', this.denied.at(-1));
    };
    try {
      await this.#serviceNamed(name).serve(request, response, authorize);
    } catch (cause) {
      const error = cause instanceof ServiceError ? cause : new ServiceError(500, 'InternalError', String(cause));
      const body =
        name === 's3' ? errorDocument(error) : JSON.stringify({ __type: error.code, message: error.message });
      response.writeHead(error.status).end(body);
    }
  }

  #serviceNamed(name: string): Service {
    if (name === 's3' || name === 'sqs') return this[name];
    if (name === 'dynamodb') return { serve: async (...call) => this.#serveDynamo(...call) };
    if (name === 'secretsmanager') return { serve: (...call) => this.#serveSecrets(...call) };
    throw new ServiceError(400, 'UnknownService', `no stand-in for ${name}`);
  }

  #serveDynamo(request: IncomingMessage, response: ServerResponse, authorize: Authorize): void {
    // The table's name is in the body, which is dynalite's to read, so the caller must be allowed on every table.
    for (const table of this.#tables) authorize(`dynamodb:${operationOf(request)}`, tableArn(table));
    this.#dynalite.emit('request', request, response);
    // dynalite rethrows these, which would end the process when a function is stopped in mid-call.
    request.removeAllListeners('error');
  }

  #serveSecrets(request: IncomingMessage, response: ServerResponse, authorize: Authorize): Promise<void> {
    return serveJson<{ SecretId: string }>(request, response, {
      GetSecretValue: ({ SecretId }) => {
        authorize('secretsmanager:GetSecretValue', SecretId);
        if (!this.secrets.has(SecretId)) throw new ServiceError(400, 'ResourceNotFoundException');
        return { ARN: SecretId, SecretString: this.secrets.get(SecretId) };
      },
    });
  }
}
