import type { Origin } from '../config/model.ts';
import type { Connector, SecretReader } from './connector.ts';

/** False for the host's own files, which the host lists. */
export function isRemote(_origin: Origin): boolean {
  return false;
}

/** Loads only the module that this origin needs. */
export async function connectorFor(origin: Origin, _secret: SecretReader): Promise<Connector> {
  throw new Error(`${origin.path} is not remote`);
}
