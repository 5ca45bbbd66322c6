import { MINUTE } from '@deadwood/state-machines';
import { UsageError } from '../errors.ts';
import { list, unless, type Api } from '../kube/api.ts';
import type { KubeObject, Lease } from '../kube/objects.ts';
import { named, paths } from '../kube/paths.ts';
import { LEASE, LEDGER } from '../names.ts';
import { timeOf } from './metadata.ts';

export const isHeld = ({ spec }: Lease): boolean =>
  Boolean(spec?.holderIdentity) && Date.now() - (timeOf(spec?.renewTime) ?? 0) < MINUTE;

/** Where the controller runs, by its Lease or else its ledger. Undefined if it has never run in this cluster. */
export async function findNamespace(api: Api): Promise<string | undefined> {
  const [leases, ledgers] = await Promise.all([
    unless([403], list<Lease>(api, named(paths.leases(), LEASE))),
    unless([403], list<KubeObject>(api, named(paths.configMaps(), LEDGER))),
  ]);
  // A node may be named deadwood too.
  const held = leases?.filter((lease) => isHeld(lease) && lease.metadata.namespace !== 'kube-node-lease') ?? [];
  const found = (held.length > 0 ? held : ledgers)?.map(({ metadata }) => metadata.namespace);
  if (!found)
    throw new UsageError("You may not search every namespace for Deadwood's Lease and ledger. Pass --namespace.");
  if (found.length > 1)
    throw new UsageError(`Deadwood was found in the namespaces ${found.join(', ')}. Pass --namespace.`);
  return found[0];
}

/** For commands that only read, and so can go on without it. `onDoubt` hears why it cannot be told. */
export async function tryFindNamespace(api: Api, onDoubt?: (why: string) => void): Promise<string | undefined> {
  try {
    return await findNamespace(api);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    onDoubt?.(error.message);
    return undefined;
  }
}
