import type { Command } from 'commander';
import type { ClientSettings } from '../config/model.ts';
import { addresses } from './flag-types.ts';

export interface ConnectionFlags {
  readonly address?: string[];
  readonly user?: string;
}

const DEFAULTS: ClientSettings = {
  addresses: ['127.0.0.1:9669'],
  user: 'root',
  connectionsPerAddress: 1,
  retryInitialMs: 1000,
};

export function addConnectionFlags(command: Command): Command {
  return command
    .option(
      '--address <host:port>',
      "graphd addresses, joined by commas (default: a config's, or 127.0.0.1:9669)",
      addresses,
    )
    .option('--user <name>', "the user, whose password is NEBULA_PASSWORD (default: a config's, or root)");
}

export function clientOf({ address, user }: ConnectionFlags, client: ClientSettings = DEFAULTS): ClientSettings {
  return { ...client, addresses: address ?? client.addresses, user: user ?? client.user };
}
