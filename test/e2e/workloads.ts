// Pods and budgets for the tests of drains, reaping and eviction reports.
import { conditionOf, type Deadwood, type Exchange, paths, pdb, type Proxy, until } from '../sandbox/index.ts';
import type { Cluster } from './cluster.ts';

export const EVICTION = { method: 'POST', path: '/eviction' };
export const evictionOf = (pod: string) => ({ method: 'POST', path: `/pods/${pod}/eviction` });
export const isPodRequest = ({ path }: Exchange) => path === '/api/v1/pods';
export const isReady = (pod: any) => conditionOf(pod, 'Ready')?.status === 'True' && !pod.metadata.deletionTimestamp;
export const logged = ({ logs }: Deadwood, msg: string) => logs.filter((line) => line.msg === msg);
export const minutesAgo = (minutes: number) => Date.now() - minutes * 60_000;

/** The pods whose eviction was asked for, whatever the answer. */
export const askedToEvict = (proxy: Proxy) =>
  [...new Set(proxy.find(EVICTION).map(({ body }) => body.metadata.name))].sort();

export function workloads(cluster: Cluster) {
  const pods = (query: string) => cluster.api.list(`${paths.pods()}?${query}`);
  const podsOf = (app: string) => pods(`labelSelector=app=${app}`);
  const node = (name: string) => cluster.api.get(paths.nodes(name));
  return {
    podsOf,
    node,
    podsOn: async (name: string) =>
      (await pods(`fieldSelector=spec.nodeName=${name}`)).map(({ metadata }) => metadata.name),
    isCordoned: async (name: string) => (await node(name)).spec.unschedulable === true,
    isTainted: async (name: string) =>
      ((await node(name)).spec.taints ?? []).some(({ key }: any) => key === 'deadwood.dev/unhealthy'),
    async isGoing(name: string, namespace = 'default') {
      const pod = await cluster.api.find(paths.pods(namespace, name));
      return !pod || Boolean(pod.metadata.deletionTimestamp);
    },
    readyPods: (app: string, count: number) =>
      until(`${count} Ready pods of ${app}`, async () => {
        const ready = (await podsOf(app)).filter(isReady);
        return ready.length === count && ready;
      }),
    /** A budget that allows nothing, for a sandbox with no disruption controller. */
    async forbidEviction(name: string, app = name) {
      await cluster.api.apply(pdb({ name, app, maxUnavailable: 0 }));
      const status = { observedGeneration: 1, disruptionsAllowed: 0, expectedPods: 1 };
      await cluster.api.patchStatus(paths.pdbs('default', name), { ...status, currentHealthy: 0, desiredHealthy: 1 });
    },
    allowEviction: (name: string) => cluster.api.delete(paths.pdbs('default', name)),
  };
}
