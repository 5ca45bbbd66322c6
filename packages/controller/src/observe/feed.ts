/** The one way in for objects, whether from a watch, a live read, the reply to a write or a file. */
import { same, type Engine, type Sight } from '@deadwood/state-machines';
import { find, list, unless, type Api } from '../kube/api.ts';
import type { ConfigMap, KubeObject, Node, NodeClaim, NodePool, Policy } from '../kube/objects.ts';
import { named, paths } from '../kube/paths.ts';
import type { Sink } from '../kube/reflector.ts';
import { LEDGER, PAUSE } from '../names.ts';
import type { Time } from '../time.ts';
import { claimFacts, poolFacts } from './karpenter.ts';
import { ledgerFacts } from './ledger.ts';
import { nodeFacts } from './node.ts';
import { pauseFacts } from './pause.ts';
import { reapPolicyFacts, repairPolicyFacts } from './policies.ts';

export interface Objects {
  nodes: Node;
  claims: NodeClaim;
  pools: NodePool;
  repairPolicies: Policy;
  reapPolicies: Policy;
  pause: ConfigMap;
  ledger: ConfigMap;
}
export type Kind = keyof Objects;
export const KINDS: Kind[] = ['nodes', 'claims', 'pools', 'repairPolicies', 'reapPolicies', 'pause', 'ledger'];
export const CONFIG_MAPS = { pause: PAUSE, ledger: LEDGER };

export interface FeedHooks {
  onChange(): void;
  /** An object could not be read. It counts as absent, so nothing is done to it. */
  onOdd(kind: string, name: string, error: unknown): void;
}

/** Versions of one resource are decimal numbers that only grow. */
const isNewer = (a = '', b?: string): boolean =>
  b === undefined || a.length > b.length || (a.length === b.length && a > b);

/** Far more deletions than fit into the life of one request. */
const TOMBSTONES = 5000;

export class Feed {
  /** Policies whole, for their status. */
  readonly policies = { repairPolicies: new Map<string, Policy>(), reapPolicies: new Map<string, Policy>() };
  /** The conditions of the claims that carry ours. They save a read when a repair begins. */
  readonly noticed = new Map<string, NodeClaim>();
  readonly #versions = Object.fromEntries(KINDS.map((kind) => [kind, new Map()])) as Record<Kind, Map<string, string>>;
  /** The last versions of deleted objects. Without them, a slow reply would bring one back for good. */
  readonly #tombstones = new Map<string, string | undefined>();
  readonly #engine: Engine;
  readonly #time: Pick<Time, 'now'>;
  readonly #hooks: FeedHooks;

  constructor(engine: Engine, time: Pick<Time, 'now'>, hooks: FeedHooks) {
    [this.#engine, this.#time, this.#hooks] = [engine, time, hooks];
  }

  /** Where to list and watch a kind. */
  collection(kind: Kind): string {
    if (kind !== 'pause' && kind !== 'ledger') return paths[kind]();
    return named(paths.configMaps(this.#engine.world.options.namespace), CONFIG_MAPS[kind]);
  }

  versionOf(kind: Kind, name: string): string | undefined {
    return this.#versions[kind].get(name);
  }

  sink(kind: Kind): Sink {
    return {
      relist: () => {
        const unseen = new Set(this.#versions[kind].keys());
        return {
          // Whatever its version: after etcd is restored, versions go back.
          take: (object) => {
            unseen.delete(object.metadata.name);
            this.#apply(kind, object.metadata.name, object, 'listed');
          },
          end: () => unseen.forEach((name) => this.remove(kind, name)),
        };
      },
      watched: (object, deleted) => {
        const { name, resourceVersion } = object.metadata;
        const known = this.versionOf(kind, name);
        if (!deleted) this.take(kind, object, 'watched');
        else if (known === resourceVersion || isNewer(resourceVersion, known)) this.remove(kind, name, resourceVersion);
      },
    };
  }

  /** Ignores what is no newer than the cache: the watch delivers later what a live read showed first. */
  take(kind: Kind, object: KubeObject, sight: Sight = 'listed'): void {
    const { name, resourceVersion } = object.metadata;
    // Only a reply can come after its object's deletion. A watch that is behind will bring that too.
    const known =
      this.versionOf(kind, name) ?? (sight === 'listed' ? this.#tombstones.get(`${kind}/${name}`) : undefined);
    if (isNewer(resourceVersion, known)) this.#apply(kind, name, object, sight);
  }

  /** Taken out of turn, a flip of a node's condition would restart its clock, so that is left for the watch to bring. */
  takeReply(kind: Kind, object: KubeObject): void {
    if (kind !== 'nodes' || !this.#engine.repair.isAheadOfWatch(nodeFacts(object))) this.take(kind, object);
  }

  remove(kind: Kind, name: string, version = this.versionOf(kind, name)): void {
    if (version) this.#tombstones.set(`${kind}/${name}`, version);
    if (this.#tombstones.size > TOMBSTONES) this.#tombstones.delete(this.#tombstones.keys().next().value ?? '');
    if (this.#versions[kind].has(name)) this.#apply(kind, name, undefined, 'listed');
  }

  /** Reads one object live, and takes it. */
  async read<K extends Kind>(api: Api, kind: K, name: string): Promise<Objects[K] | undefined> {
    const before = this.versionOf(kind, name);
    const isMap = kind === 'pause' || kind === 'ledger';
    const path = isMap ? paths.configMaps(this.#engine.world.options.namespace, name) : paths[kind as 'nodes'](name);
    const object = await find<Objects[K]>(api, path);
    // The watch may have brought the object since the server said that there was none.
    if (!object && before === this.versionOf(kind, name)) this.remove(kind, name);
    if (object) this.takeReply(kind, object);
    return object;
  }

  async readPolicies(api: Api, kind: 'repairPolicies' | 'reapPolicies'): Promise<void> {
    const before = new Map(this.#versions[kind]);
    for (const policy of (await unless([404], list<Policy>(api, paths[kind]()))) ?? []) {
      before.delete(policy.metadata.name);
      this.take(kind, policy);
    }
    for (const [name, version] of before) if (version === this.versionOf(kind, name)) this.remove(kind, name);
  }

  /** Whether the engine has seen this object, or a later version. */
  has(kind: Kind, { metadata }: KubeObject): boolean {
    return !isNewer(metadata.resourceVersion, this.versionOf(kind, metadata.name));
  }

  #apply(kind: Kind, name: string, object: KubeObject | undefined, sight: Sight): void {
    if (object) this.#versions[kind].set(name, object.metadata.resourceVersion ?? '');
    else this.#versions[kind].delete(name);
    try {
      this.#observe(kind, name, object, sight);
    } catch (error) {
      this.#hooks.onOdd(kind, name, error);
      this.#observe(kind, name, undefined, sight);
    }
    this.#hooks.onChange();
  }

  #observe(kind: Kind, name: string, object: KubeObject | undefined, sight: Sight): void {
    const { repair, reap } = this.#engine;
    if (kind === 'repairPolicies' || kind === 'reapPolicies') {
      const before = this.policies[kind].get(name);
      if (object) this.policies[kind].set(name, object);
      else this.policies[kind].delete(name);
      // Most updates of a policy are our own, to its status.
      if (before && before.metadata.uid === object?.metadata.uid && same(before.spec, (object as Policy).spec)) return;
    }
    switch (kind) {
      case 'nodes':
        return repair.observeNode(name, object && nodeFacts(object), this.#time.now(), sight);
      case 'claims':
        return this.#observeClaim(name, object);
      case 'pools':
        return repair.observePool(name, object && poolFacts(object));
      case 'repairPolicies':
        return repair.observePolicy(name, object && repairPolicyFacts(object));
      case 'reapPolicies':
        return reap.observePolicy(name, object && reapPolicyFacts(object));
      case 'pause':
        return repair.observePause(pauseFacts(object));
      case 'ledger':
        return repair.observeLedger(ledgerFacts(object));
    }
  }

  #observeClaim(name: string, claim: NodeClaim | undefined): void {
    const facts = claim && claimFacts(claim);
    this.#engine.repair.observeClaim(name, facts);
    if (!claim || !facts?.notice) return void this.noticed.delete(name);
    const { uid, resourceVersion, generation } = claim.metadata;
    this.noticed.set(name, {
      metadata: { name, uid, resourceVersion, generation },
      status: { conditions: claim.status?.conditions },
    });
  }
}
