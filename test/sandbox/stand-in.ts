import { type Api, tolerate, type Watch } from './api.ts';
import { fixtures, type Machine } from './fixtures.ts';
import type { Kubelets } from './kubelets.ts';
import { FINALIZER, machineObjects, POOL_LABEL, type PoolOptions, type Strings } from './objects.ts';
import { paths } from './paths.ts';
import { finalize } from './stand-in-termination.ts';
import { repeat, until } from './time.ts';

export type Startup = 'healthy' | 'not-ready' | 'never-initialized';
export type StandInPoolOptions = PoolOptions & {
  size: number;
  zones?: string[];
  startup?: Startup;
  capacityType?: string;
  imageID?: string;
  nodeLabels?: Strings;
};
type Member = Machine & { zone: string; startup?: Startup; up: boolean };
type Pool = StandInPoolOptions & { members: Map<string, Member>; launched: number; suspended: boolean };

/** A stand-in for Karpenter: it keeps its own pools at size and finalizes their deleted claims, and touches no others. */
export class StandIn {
  readonly #api: Api;
  readonly #kubelets: Kubelets;
  readonly #onError: (error: unknown) => void;
  readonly #pools = new Map<string, Pool>();
  #claims?: Watch;
  #loops: (() => void)[] = [];

  constructor(api: Api, kubelets: Kubelets, onError: (error: unknown) => void) {
    this.#api = api;
    this.#kubelets = kubelets;
    this.#onError = onError;
  }

  /** Resolves once every node is up. */
  async createPool(options: StandInPoolOptions) {
    await this.#start();
    await fixtures(this.#api).addPool({
      ...options,
      labels: { 'app.kubernetes.io/managed-by': 'karpenter-stand-in', ...options.labels },
    });
    this.#pools.set(options.name, { ...options, members: new Map(), launched: 0, suspended: false });
    return this.resize(options.name, options.size);
  }

  /** Sets the size to keep. A smaller one deletes nothing: it only ends replacement. */
  async resize(name: string, size: number) {
    this.#pool(name).size = size;
    await until(`the stand-in to fill pool ${name}`, () => this.machines(name).length >= size, {
      timeout: 60_000 + size * 500,
    });
    const { nodes } = this.#kubelets.caches;
    const schedulable = ({ node, startup = 'healthy' }: Member) =>
      startup === 'not-ready' ||
      !nodes.items.get(node).spec.taints?.some(({ key }: any) => key === 'node.kubernetes.io/not-ready');
    if (this.#pool(name).launched === size) {
      await until(`pool ${name} to take pods`, () => [...this.#pool(name).members.values()].every(schedulable));
    }
    return this.machines(name);
  }

  /** The machines that are up and not being deleted, oldest first. */
  machines(pool: string): Machine[] {
    return [...this.#pool(pool).members.values()].filter(({ up }) => up).map(({ node, claim }) => ({ node, claim }));
  }

  /** How the pool's new nodes start from now on. */
  setStartup(pool: string, startup: Startup) {
    this.#pool(pool).startup = startup;
  }

  /** Leaves the pool's deleted claims in flight. They are still replaced. */
  suspendFinalizing(pool: string) {
    this.#pool(pool).suspended = true;
  }

  resumeFinalizing(pool: string) {
    this.#pool(pool).suspended = false;
  }

  /** Removes a pool and its machines, without a drain. */
  /** Stops keeping any pool at size, and leaves their objects. */
  forgetPools() {
    this.#pools.clear();
  }

  async deletePool(name: string) {
    const pool = this.#pool(name);
    Object.assign(pool, { size: 0, suspended: false });
    await until(`the stand-in to empty pool ${name}`, async () => {
      const claims = await this.#api.list(`${paths.claims()}?labelSelector=${POOL_LABEL}=${name}`);
      for (const { metadata, status } of claims) {
        if (status?.nodeName) await this.#api.delete(paths.nodes(status.nodeName));
        await this.#api.delete(paths.claims(metadata.name));
      }
      return claims.length === 0 && pool.members.size === 0;
    });
    this.#pools.delete(name);
    await this.#api.delete(paths.pools(name));
  }

  stop() {
    for (const stop of this.#loops) stop();
  }

  #pool(name: string) {
    const pool = this.#pools.get(name);
    if (!pool) throw new Error(`The stand-in for Karpenter has no pool ${name}: use createPool`);
    return pool;
  }

  async #start() {
    if (!this.#claims) {
      this.#claims = this.#api.watch(paths.claims(), (type, { metadata }) => {
        if (type !== 'DELETED' && !metadata.deletionTimestamp) return;
        this.#pools.get(metadata.labels?.[POOL_LABEL])?.members.delete(metadata.name);
      });
      this.#loops = [
        repeat(() => this.#provision(), 100, this.#onError),
        repeat(() => this.#terminate(), 250, this.#onError),
      ];
    }
    await this.#claims.synced();
  }

  async #provision() {
    for (const pool of this.#pools.values()) {
      const { members, zones = ['zone-a'] } = pool;
      const count = (zone: string) => [...members.values()].filter((member) => member.zone === zone).length;
      while (members.size < pool.size) {
        const node = `${pool.name}-${++pool.launched}`;
        const zone = zones.reduce((emptiest, next) => (count(next) < count(emptiest) ? next : emptiest));
        members.set(`${node}-claim`, { node, claim: `${node}-claim`, zone, startup: pool.startup, up: false });
      }
      const due = [...members.values()].filter(({ up }) => !up).slice(0, 16);
      await Promise.all(due.map((member) => this.#launch(pool, member).catch(this.#onError)));
    }
  }

  /** Each step can be repeated, so a launch that fails halfway is simply tried again. */
  async #launch(pool: Pool, member: Member) {
    const api = this.#api;
    const { startup = 'healthy' } = member;
    const ready = startup === 'not-ready' ? 'False' : 'True';
    const { metadata, spec } = await api.get(paths.pools(pool.name));
    const { node, claim } = machineObjects({
      name: member.node,
      pool: pool.name,
      zone: member.zone,
      capacityType: pool.capacityType,
      imageID: pool.imageID,
      labels: { ...spec.template.metadata?.labels, ...pool.nodeLabels },
      taints: spec.template.spec.taints,
      ready,
      initialized: startup === 'healthy',
      finalizer: true,
      // Karpenter does not know the field, so it never reaches a claim.
      spec: { ...spec.template.spec, unreachableTimeout: undefined },
    });
    const ownerReferences = [{ apiVersion: 'karpenter.sh/v1', kind: 'NodePool', name: pool.name, uid: metadata.uid }];
    await api
      .create(paths.claims(), { ...claim, metadata: { ...claim.metadata, ownerReferences } })
      .catch(tolerate(409));
    await api.patchStatus(paths.claims(member.claim), claim.status);
    await api.create(paths.nodes(), node).catch(tolerate(409));
    await this.#kubelets.start(member.node, { ready });
    member.up = true;
  }

  async #terminate() {
    const due = [...this.#claims!.items.values()].filter(
      ({ metadata }) =>
        metadata.deletionTimestamp &&
        metadata.finalizers?.includes(FINALIZER) &&
        this.#pools.get(metadata.labels?.[POOL_LABEL])?.suspended === false,
    );
    // A machine that a test added to the pool has no kubelet to end.
    const endInstance = (node: string) => this.#kubelets.kill(node).catch(() => {});
    await Promise.all(
      due.map((claim) => finalize(this.#api, claim, endInstance).catch(tolerate(404, 409)).catch(this.#onError)),
    );
  }
}
