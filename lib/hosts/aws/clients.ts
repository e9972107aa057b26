/** By default the SDK waits for ever on a silent socket, and gives up on throttling after three tries. */
export const CLIENT_OPTIONS = { maxAttempts: 8, requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000 } };

type Handler = (args: never) => Promise<unknown>;

interface SdkClient {
  readonly middlewareStack: { add(middleware: never, options: { step: 'initialize' }): void };
}

/** In a VPC with no way to a service, connections time out and nothing says why. This has the error say it. */
export function namingEndpoint<Client extends SdkClient>(service: string, client: Client): Client {
  const explain =
    (next: Handler): Handler =>
    async (args) => {
      try {
        return await next(args);
      } catch (cause) {
        if (!isConnectTimeout(cause as NodeJS.ErrnoException)) throw cause;
        const advice = `a function in a VPC needs the endpoint com.amazonaws.REGION.${service}, or a NAT gateway`;
        throw new Error(`connecting to ${service} timed out; ${advice}`, { cause });
      }
    };
  client.middlewareStack.add(explain as never, { step: 'initialize' });
  return client;
}

function isConnectTimeout({ name, code, message }: NodeJS.ErrnoException): boolean {
  return code === 'ETIMEDOUT' || (name === 'TimeoutError' && message.includes('establish a connection'));
}
