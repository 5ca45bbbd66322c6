/**
 * The live check: the last look before a write that cannot be taken back.
 *
 * Flow: read the Node, its Lease, its claim and pool, the pause switch, the ledger and the policies from the API
 * server, and give them to the engine. The check has no rules of its own. Under WhenDegraded it also reads the other
 * members of the node's workloads, with their Nodes and claims.
 *
 * Guarantees: the reads took at most 5 seconds. The returned `api` sends nothing later than 10 seconds after they
 * began, and nothing once a watch or read has shown that the Node has changed since.
 *
 * Assumes: the caller asks the engine again whether its write is still demanded, and writes through that `api`. A read
 * without a resourceVersion is current. The counts for the brakes come from the watches, and are not read again.
 *
 * Limit: a NodeClaim's deletion cannot be made conditional on its Node, so a recovery that nothing has shown us yet
 * comes too late.
 */
import { formatDuration, rulesFor, SECOND, type NodeEntry, type Subject } from '@deadwood/state-machines';
import { ApiError, bounded, find, type Api } from '../kube/api.ts';
import type { Lease, Node, NodeClaim } from '../kube/types.ts';
import { paths } from '../kube/paths.ts';
import { LEDGER, PAUSE } from '../names.ts';
import { clusterSource, readLocalData } from '../observe/local-data.ts';
import { heartbeatFacts } from '../observe/node.ts';
import type { Context } from './context.ts';

/** A live check that takes longer than this is too old to be acted on. */
export const CHECK_LASTS = 5 * SECOND;

/** When to give up the write that follows a live check. A server that was slow to read will be as slow to write. */
export const actUntil = (began: number, ended: number): number =>
  began + Math.min(2 * CHECK_LASTS, Math.max(CHECK_LASTS, 3 * (ended - began)));

export interface Checked {
  node: Node;
  /** Undefined for a node that has none. */
  claim?: NodeClaim;
  notAfter: number;
  /** For the write that follows. It sends nothing after `notAfter`, or once the check is void. */
  api: Api;
}

export const readLease = (api: Api, node: string): Promise<Lease | undefined> =>
  find(api, paths.leases('kube-node-lease', node));

/** Reads the other members of the node's workloads, and their machines: a pod can say Ready on one that failed or is leaving. */
async function readMembers({ engine, feed }: Context, api: Api, node: NodeEntry, began: number): Promise<void> {
  const hosts = (): string[] =>
    (engine.world.nodes.get(node.facts.name)?.data?.claims ?? []).flatMap(({ members }) =>
      members.flatMap((member) => member.node ?? []),
    );
  // Side by side, as the check has no time for another round trip on a slow server.
  const known = new Set(hosts());
  const claims = [...known].flatMap((name) => engine.world.nodes.get(name)?.claim?.facts.name ?? []);
  const [found] = await Promise.all([
    Promise.all([...known].map((name) => feed.read(api, 'nodes', name))),
    Promise.all(claims.map((name) => feed.read(api, 'claims', name))),
    readLocalData(clusterSource(api), engine, node, began),
  ]);
  if (hosts().some((name) => !known.has(name)) || found.some((each) => each && !feed.has('nodes', each)))
    throw new Error("The node of a workload's other member has just changed");
}

/**
 * Reads live all that a repair depends on, and lets the engine decide again. The caller must then look at the
 * claim's demand anew. Gives undefined where there is nothing to act on, or the engine has yet to see what was read.
 */
export async function liveCheck(context: Context, subject: Subject): Promise<Checked | undefined> {
  const { engine, feed, time } = context;
  const nodeName = subject.node?.facts.name;
  if (nodeName === undefined) return undefined;
  const { name, pool = '', uid = subject.node?.facts.uid } = subject.claim?.facts ?? {};
  const began = time.now();
  const api = bounded(context.api, { notAfter: began + CHECK_LASTS });
  // Only under WhenDegraded do the other pods of its workloads decide, so only then are they read.
  const asksMembers = subject.node?.data && rulesFor(engine.world, pool).localData.approval === 'WhenDegraded';
  try {
    const [node, lease, claim, hasPool] = await Promise.all([
      feed.read(api, 'nodes', nodeName),
      readLease(api, nodeName),
      name === undefined ? undefined : feed.read(api, 'claims', name),
      pool === '' || feed.read(api, 'pools', pool),
      feed.read(api, 'pause', PAUSE),
      feed.read(api, 'ledger', LEDGER),
      feed.readPolicies(api, 'repairPolicies'),
      asksMembers && readMembers(context, api, subject.node, began),
    ]);
    // The timeout on the reads cannot fire while the process is frozen, so the clock is checked as well.
    if (time.now() - began > CHECK_LASTS) throw new ApiError(0, 'The live check took too long', { reason: 'Timeout' });
    if (
      !node ||
      !feed.has('nodes', node) ||
      (name === undefined ? node : claim)?.metadata.uid !== uid ||
      (!hasPool && engine.world.pools.has(pool))
    )
      return undefined;
    engine.repair.observeHeartbeat(nodeName, heartbeatFacts(lease), time.now());
    const notAfter = actUntil(began, time.now());
    const factsNow = (): unknown => engine.world.nodes.get(nodeName)?.facts;
    const checked = factsNow();
    const onlyIf = (): boolean => feed.has('nodes', node) && factsNow() === checked;
    return { node, claim, notAfter, api: bounded(context.api, { notAfter, onlyIf }) };
  } catch (error) {
    const why =
      error instanceof ApiError && error.details.reason === 'Timeout'
        ? `The API server is too slow: a live read must take under ${formatDuration(CHECK_LASTS)}, and will be tried again`
        : undefined;
    engine.repair.observeFailedRead(nodeName, time.now(), why);
    throw error;
  } finally {
    context.settle();
  }
}
