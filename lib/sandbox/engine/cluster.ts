import type { ResultSet, Value } from '../values/value.ts';
import type { Catalog, Space } from './catalog.ts';

const VERSION = '3.8.0';

export interface Host {
  readonly port: number;
}

/** Where the other daemons listen. Each partition is on every storaged, and one of them leads it. */
export interface Cluster {
  readonly hostName: string;
  readonly meta: Host;
  readonly storage: readonly Host[];
  /** How often the leaders have moved on. */
  elections: number;
}

export function partitionsOf(space: Space): number[] {
  return Array.from({ length: space.definition.partitions }, (_: unknown, at: number): number => at + 1);
}

export function leaderOf({ storage, elections }: Cluster, partition: number): Host {
  return storage[(partition - 1 + elections) % storage.length];
}

function addressOf({ hostName }: Cluster, { port }: Host): string {
  return `${hostName}:${port}`;
}

export function showMetaLeader(cluster: Cluster): ResultSet {
  return { columns: ['Meta Leader', 'secs from last heart beat'], rows: [[addressOf(cluster, cluster.meta), 0n]] };
}

export function showParts(cluster: Cluster, space: Space): ResultSet {
  const peers = cluster.storage.map((host: Host): string => addressOf(cluster, host)).join(', ');
  const row = (partition: number): Value[] => [
    BigInt(partition),
    addressOf(cluster, leaderOf(cluster, partition)),
    peers,
    '',
  ];
  return { columns: ['Partition ID', 'Leader', 'Peers', 'Losts'], rows: partitionsOf(space).map(row) };
}

export function showHosts(cluster: Cluster, catalog: Catalog): ResultSet {
  const spaces = [...catalog.spaces.values()].sort((a: Space, b: Space): number => (a.name < b.name ? -1 : 1));
  const distribution = (count: (space: Space) => number): string =>
    spaces
      .filter(count)
      .map((space: Space): string => `${space.name}:${count(space)}`)
      .join(', ') || 'No valid partition';
  const row = (host: Host): Value[] => {
    const led = (space: Space): number =>
      partitionsOf(space).filter((partition: number): boolean => leaderOf(cluster, partition) === host).length;
    const leaders = BigInt(spaces.reduce((sum: number, space: Space): number => sum + led(space), 0));
    const held = distribution((space: Space): number => space.definition.partitions);
    return [cluster.hostName, BigInt(host.port), 'ONLINE', leaders, distribution(led), held, VERSION];
  };
  return {
    columns: ['Host', 'Port', 'Status', 'Leader count', 'Leader distribution', 'Partition distribution', 'Version'],
    rows: cluster.storage.map(row),
  };
}
