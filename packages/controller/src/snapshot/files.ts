/** Reads what kubectl dumps, and policies beside it, into a snapshot. */
import { missingFields, someOf } from '@deadwood/state-machines';
import { UsageError } from '../errors.ts';
import type { KubeObject, Policy } from '../kube/objects.ts';
import { LEDGER, PAUSE } from '../names.ts';
import type { Kind } from '../observe/feed.ts';
import { heartbeatFacts } from '../observe/node.ts';
import { reapPolicyFacts, repairPolicyFacts } from '../observe/policies.ts';
import { documentsIn, Malformed } from './documents.ts';
import type { Input } from './input.ts';
import { emptySnapshot, type Snapshot, type SnapshotOptions } from './snapshot.ts';

type Shelf = Kind | 'pods' | 'leases';

const SHELVES = new Map<string, Shelf>([
  ['/Node', 'nodes'],
  ['/Pod', 'pods'],
  ['karpenter.sh/NodeClaim', 'claims'],
  ['karpenter.sh/NodePool', 'pools'],
  ['deadwood.dev/RepairPolicy', 'repairPolicies'],
  ['deadwood.dev/PodReapPolicy', 'reapPolicies'],
]);

function shelfOf({ apiVersion = '', kind, metadata }: Partial<KubeObject>): Shelf | undefined {
  if (kind === 'ConfigMap')
    return metadata?.name === PAUSE ? 'pause' : metadata?.name === LEDGER ? 'ledger' : undefined;
  if (kind === 'Lease') return metadata?.namespace === 'kube-node-lease' ? 'leases' : undefined;
  return SHELVES.get(`${String(apiVersion).replace(/\/?[^/]*$/, '')}/${kind}`);
}

/** The items of a list that came straight from the API say neither their kind nor their version. */
function objectsIn(value: unknown, offset: number, implied?: Partial<KubeObject>): Partial<KubeObject>[] {
  if (Array.isArray(value)) return value.flatMap((item) => objectsIn(item, offset, implied));
  if (typeof value !== 'object' || value === null) {
    throw new Malformed(
      'this is not a Kubernetes object. Use the output of kubectl get with -o yaml or -o json',
      offset,
    );
  }
  const object = { ...implied, ...value } as Partial<KubeObject> & { items?: unknown };
  const { apiVersion, kind, items, metadata } = object;
  if (typeof kind === 'string' && kind.endsWith('List') && 'items' in object) {
    return objectsIn(items ?? [], offset, { apiVersion, kind: kind.slice(0, -4) });
  }
  // kubectl writes a list's kind after its items.
  if ('items' in object && !metadata?.name)
    throw new Malformed('the list that begins here has no kind, so the file is cut short', offset);
  if (typeof kind !== 'string' || !kind || !apiVersion)
    throw new Malformed('this is not a Kubernetes object: it lacks kind or apiVersion', offset);
  return [object];
}

/** Unrelated kinds are skipped, but a mistyped policy must not be. */
function checkUnrelated({ apiVersion, kind }: Partial<KubeObject>, offset: number): void {
  if (!String(apiVersion).startsWith('deadwood.') && kind !== 'RepairPolicy' && kind !== 'PodReapPolicy') return;
  throw new Malformed(
    `${apiVersion} ${kind} is unknown. Write deadwood.dev/v1alpha1, and RepairPolicy or PodReapPolicy`,
    offset,
  );
}

function check(object: Partial<KubeObject>, shelf: Shelf, offset: number): asserts object is KubeObject {
  const { kind, metadata } = object;
  if (typeof metadata?.name !== 'string') throw new Malformed(`a ${kind} has no metadata.name`, offset);
  // The API server would refuse it. One that is in the cluster already holds its pools, as it does there.
  const facts = shelf === 'repairPolicies' ? repairPolicyFacts : shelf === 'reapPolicies' ? reapPolicyFacts : undefined;
  const error = metadata.uid
    ? undefined
    : facts && ((object as Policy).spec ? facts(object as Policy).error : 'it has no spec');
  if (error) throw new Malformed(`${kind} ${metadata.name} is not valid: ${error}`, offset);
}

/** Of two dumps the later version wins. A manifest that was never applied counts as applied on top of both. */
function latest(known: KubeObject | undefined, object: KubeObject): KubeObject {
  if (!known) return object;
  const age = ({ metadata }: KubeObject): number => (metadata.uid ? Number(metadata.resourceVersion) || 0 : Infinity);
  const [older, newer] = age(known) > age(object) ? [object, known] : [known, object];
  return newer.metadata.uid ? newer : { ...older, ...newer, metadata: { ...older.metadata, ...newer.metadata } };
}

function shelve({ name, text }: Input, shelves: Map<Shelf, Map<string, KubeObject>>): void {
  try {
    for (const { value, offset } of documentsIn(text)) {
      for (const object of objectsIn(value, offset)) {
        const shelf = shelfOf(object);
        if (!shelf) {
          checkUnrelated(object, offset);
          continue;
        }
        check(object, shelf, offset);
        const objects = shelves.get(shelf) ?? new Map<string, KubeObject>();
        const key = `${shelf === 'pods' ? object.metadata.namespace : ''}/${object.metadata.name}`;
        shelves.set(shelf, objects.set(key, latest(objects.get(key), object)));
      }
    }
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    let line = 1 + error.lines;
    for (let at = text.indexOf('\n'); at >= 0 && at < error.offset; at = text.indexOf('\n', at + 1)) line++;
    throw new UsageError(`${name}, line ${line}: ${error.message}.`);
  }
}

export async function readFiles(inputs: AsyncIterable<Input> | Input[], options: SnapshotOptions): Promise<Snapshot> {
  const shelves = new Map<Shelf, Map<string, KubeObject>>();
  const [names, empty]: [string[], string[]] = [[], []];
  for await (const input of inputs) {
    names.push(input.name);
    if (!/\S/.test(input.text)) empty.push(input.name);
    shelve(input, shelves);
  }
  if (empty.length > 0)
    throw new UsageError(`${someOf(empty)}: this is empty. The command that wrote it may have failed.`);
  const lacking = !shelves.has('claims') ? 'NodeClaims' : !shelves.has('nodes') && 'Nodes';
  if (lacking)
    throw new UsageError(
      `${someOf(names)}: there are no ${lacking} here. Use kubectl get nodes,nodeclaims,nodepools -o yaml.`,
    );

  const [ledger] = shelves.get('ledger')?.values() ?? [];
  const snapshot = emptySnapshot({ ...options, namespace: options.namespace ?? ledger?.metadata.namespace });
  const { engine, feed, pods, notes } = snapshot;
  for (const [shelf, objects] of shelves) {
    for (const object of shelf === 'leases' ? [] : objects.values()) {
      if (shelf === 'pods') pods.watched(object, false);
      else feed.take(shelf as Kind, object);
    }
  }
  for (const lease of shelves.get('leases')?.values() ?? [])
    engine.repair.observeHeartbeat(lease.metadata.name, heartbeatFacts(lease), options.at);
  // Files cannot be asked whether their CRD has the field, so a value that the ledger recalls is taken as erased.
  for (const { owner } of missingFields(engine.world)) engine.repair.observeCrd(owner.uid, false);

  const absent = new Set(
    [...engine.world.claims.values()]
      .map(({ facts }) => facts.pool)
      .filter((pool) => pool && !engine.world.pools.has(pool)),
  );
  if (absent.size > 0)
    notes.push(`These NodePools are not in the files, so their nodes have no timeout: ${someOf([...absent])}.`);
  return snapshot;
}
