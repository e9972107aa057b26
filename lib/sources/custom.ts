import type { CustomRemote } from '../config/model.ts';
import { userExport } from '../mapping/user-code.ts';
import type { Connector, SecretReader } from './connector.ts';

type Settings = Readonly<Record<string, string>>;

/** Makes a connector from its `options` and its `secrets` in the config. */
export type ConnectorFactory = (options: Settings, secrets: Settings) => Connector | Promise<Connector>;

export async function customConnector(
  { code, options, secrets }: CustomRemote,
  secret: SecretReader,
): Promise<Connector> {
  const values = await Promise.all(Object.entries(secrets).map(async ([key, name]) => [key, await secret(name)]));
  return userExport<ConnectorFactory>('connectors', code)(options, Object.fromEntries(values));
}
