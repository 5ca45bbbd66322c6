import { SECOND, type ClaimEntry } from '@deadwood/state-machines';
import { bounded, find, type Api } from '../kube/api.ts';
import type { Lease, NodeClaim } from '../kube/objects.ts';
import { paths } from '../kube/paths.ts';
import { LEDGER, PAUSE } from '../names.ts';
import { heartbeatFacts } from '../observe/node.ts';
import type { Context } from './context.ts';

/** How long a live check may be acted on, from its start. */
export const CHECK_LASTS = 5 * SECOND;

export interface Checked {
  claim: NodeClaim;
  notAfter: number;
}

export const readLease = (api: Api, node: string): Promise<Lease | undefined> =>
  find(api, paths.leases('kube-node-lease', node));

/**
 * Reads live all that a repair depends on, and lets the engine decide again. The caller must then look at the
 * claim's demand anew. Gives undefined where there is nothing to act on, or the engine has yet to see what was read.
 */
export async function liveCheck(context: Context, entry: ClaimEntry): Promise<Checked | undefined> {
  const { engine, feed, time } = context;
  const { name, uid, pool } = entry.facts;
  const nodeName = entry.node?.facts.name;
  if (nodeName === undefined) return undefined;
  const notAfter = time.now() + CHECK_LASTS;
  const api = bounded(context.api, { notAfter });
  try {
    const [node, lease, claim, hasPool] = await Promise.all([
      feed.read(api, 'nodes', nodeName),
      readLease(api, nodeName),
      feed.read(api, 'claims', name),
      pool === '' || feed.read(api, 'pools', pool),
      feed.read(api, 'pause', PAUSE),
      feed.read(api, 'ledger', LEDGER),
      feed.readPolicies(api, 'repairPolicies'),
    ]);
    if (!node || !feed.has('nodes', node) || claim?.metadata.uid !== uid || (!hasPool && engine.world.pools.has(pool)))
      return undefined;
    engine.repair.observeHeartbeat(nodeName, heartbeatFacts(lease), time.now());
    return { claim, notAfter };
  } catch (error) {
    engine.repair.observeFailedRead(nodeName, time.now());
    throw error;
  } finally {
    context.settle();
  }
}
