import type { DeployedImport } from '../deployment.ts';
import type { AwsHost } from '../host.ts';

const FOLDERS = 'folders';

/**
 * When the stack first saw an import's folder. A bucket that is older than the stack may hold years of versions of a
 * key, and its next upload must not bring those along.
 */
export async function ownedSince(host: AwsHost, { prefix }: DeployedImport): Promise<number> {
  if (!host.dropIsShared) return 0;
  for (;;) {
    const known = await host.ledger.get<number>(FOLDERS, prefix);
    if (known) return known.value;
    await host.ledger.put(FOLDERS, prefix, host.now(), 0);
  }
}
