import { formatDuration } from '@deadwood/state-machines';
import type { WatchApi } from '../kube/api.ts';
import { paths } from '../kube/paths.ts';
import { Reflector } from '../kube/reflector.ts';
import { KINDS, type Kind } from '../observe/feed.ts';
import type { Log } from '../report/log.ts';
import type { Time } from '../time.ts';
import type { Controller } from './controller.ts';

export interface WatchOptions {
  api: WatchApi;
  time: Time;
  log: Log;
  pods: boolean;
  warmUp: number;
  watchTimeout: number;
  signal: AbortSignal;
}

export type Watched = Kind | 'pods';
export type Watches = Map<Watched, Reflector>;

export const RESOURCES: Record<Watched, string> = {
  nodes: 'nodes',
  claims: 'nodeclaims',
  pools: 'nodepools',
  repairPolicies: 'repairpolicies',
  reapPolicies: 'podreappolicies',
  pause: 'deadwood-pause',
  ledger: 'deadwood-ledger',
  pods: 'pods',
};
const ESSENTIAL: Watched[] = ['nodes', 'claims', 'pools'];
const FOR_PODS: Watched[] = ['reapPolicies', 'pods'];

/** Runs every watch, and tells the controller when its facts cannot be trusted. */
export function startWatches(controller: Controller, options: WatchOptions): Watches {
  const { api, time, log, warmUp, watchTimeout, signal } = options;
  const watches: Watches = new Map();
  const errors = new Map<Watched, string | undefined>();
  /** Undefined while the API server is out of reach. */
  let reachedAt: number | undefined;
  let cancelWarmUp: (() => void) | undefined;

  function doubt(kinds: Watched[]): string | undefined {
    const kind = kinds.find((each) => !watches.get(each)?.health.current);
    return kind && `The watch of ${RESOURCES[kind]} is not current`;
  }

  function review(): void {
    cancelWarmUp?.();
    if (signal.aborted) return;
    const kinds = [...watches.keys()].filter((kind) => !FOR_PODS.includes(kind));
    const behind = doubt(kinds);
    if (kinds.some((kind) => watches.get(kind)?.health.lost)) reachedAt = undefined;
    else if (!behind) reachedAt ??= time.now();
    // After an outage of the control plane, kubelets need a moment to report in.
    const left = (reachedAt ?? Infinity) + warmUp - time.now();
    if (left > 0 && left < Infinity) cancelWarmUp = time.after(left, review);
    const warming = left > 0 ? `The API server was reached under ${formatDuration(warmUp)} ago` : undefined;
    controller.setStale(behind ?? warming, options.pods ? doubt(FOR_PODS) : 'Pods are not watched');

    const hasBegun = (kind: Watched): boolean => {
      const { synced, error, current } = watches.get(kind)?.health ?? {};
      return ESSENTIAL.includes(kind)
        ? synced === true && (current === true || error !== undefined)
        : current === true || error !== undefined;
    };
    if (controller.synced || !kinds.every(hasBegun)) return;
    controller.start();
    const { nodes, claims, pools } = controller.engine.world;
    log.info({ nodes: nodes.size, nodeClaims: claims.size, nodePools: pools.size }, 'synced');
    // Last, so that node repair never waits for the bulk of the cluster.
    if (options.pods) watch('pods');
  }

  function report(kind: Watched): void {
    const { error, current, synced } = watches.get(kind)?.health ?? {};
    const [before, resource] = [errors.get(kind), RESOURCES[kind]];
    // When the server is down every watch fails alike, which is worth one line.
    if (error && ![...errors.values()].includes(error)) log.error({ resource, error }, 'cannot watch');
    if (kind === 'pods' && synced && !errors.has(kind)) {
      // An unready pod has no state until it has been stepped.
      controller.settle();
      log.info({ pods: controller.engine.reap.states.size }, 'synced pods');
    }
    if (error ?? (current === true || (synced && !errors.has(kind)))) errors.set(kind, error);
    if (before && current && ![...errors.values()].includes(before)) log.info({ resource }, 'watching again');
  }

  function watch(kind: Watched): void {
    const { feed } = controller;
    const source =
      kind === 'pods'
        ? { path: paths.pods(), sink: controller.pods }
        : { path: feed.collection(kind), sink: feed.sink(kind) };
    const reflector = new Reflector(api, time, { ...source, optional: kind.endsWith('Policies') }, () => {
      report(kind);
      review();
    });
    watches.set(kind, reflector);
    void reflector.run(watchTimeout, signal);
  }

  for (const kind of KINDS) if (options.pods || kind !== 'reapPolicies') watch(kind);
  return watches;
}
