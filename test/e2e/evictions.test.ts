import { expect, onTestFinished, test } from 'vitest';
import { type Deadwood, paths, until } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { isPodRequest, logged, workloads } from './workloads.ts';

// The taint manager finds a node's pods through an index that the node lifecycle controller makes.
const cluster = useCluster({ controllers: ['nodelifecycle', 'taint-eviction-controller'], nodeMonitorGrace: 120_000 });
const { podsOn } = workloads(cluster);

const reports = (controller: Deadwood) =>
  logged(controller, 'pod evicted')
    .map(({ pod, cause }) => `${pod} ${cause}`)
    .sort();
const count = (controller: Deadwood, labels = {}) => controller.metric('deadwood_pod_evictions_total', labels);
const evict = (name: string) =>
  cluster.api.create(`${paths.pods('default', name)}/eviction`, {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name },
  });

async function watching(kubeconfig = cluster.kubeconfig) {
  const controller = await cluster.start({ kubeconfig });
  await until('the pods to be listed', () => logged(controller, 'synced pods').length);
  return controller;
}

async function preempt(node: string) {
  const container = { resources: { requests: { cpu: '10' } } };
  await cluster.addPod({ name: 'preempted', node, container });
  const metadata = { name: 'urgent' };
  await cluster.api.apply({ apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata, value: 1000 });
  const spec = { priorityClassName: 'urgent', nodeSelector: { 'kubernetes.io/hostname': node } };
  await until('the priority class to be admitted', () => cluster.addPod({ name: 'urgent', container, spec }));
}

test('each eviction gives one line and one count with its cause, and a plain delete gives none', async () => {
  await cluster.createPool({ name: 'web', size: 3 });
  const controller = await watching();
  // Pod GC quarantines a missing node for 40 s from its first look, which it takes as it starts.
  await cluster.addPod({ name: 'orphan', node: 'vanished' });
  const collector = cluster.startControllerManager(['podgc']);
  onTestFinished(async () => void (await collector.kill()));

  for (const name of ['drained', 'squeezed', 'polite', 'hoarder', 'deleted', 'crashed'])
    await cluster.addPod({ name, node: 'web-1', owner: 'shop' });
  await evict('drained');
  await cluster.kubelets.evictPod('squeezed', { cause: 'node-pressure' });
  await cluster.kubelets.evictPod('polite', { cause: 'node-pressure', succeeded: true });
  await cluster.kubelets.evictPod('hoarder', { cause: 'storage-limit', succeeded: true });
  await cluster.kubelets.finishPod('crashed', 1);
  for (const name of ['deleted', 'squeezed', 'crashed']) await cluster.api.delete(paths.pods('default', name));
  await cluster.addPod({ name: 'intolerant', node: 'web-2' });
  await cluster.api.patch(paths.nodes('web-2'), { spec: { taints: [{ key: 'broken', effect: 'NoExecute' }] } });
  await preempt('web-3');

  await expect.poll(() => podsOn('vanished'), { timeout: 150_000, interval: 500 }).toEqual([]);
  await expect
    .poll(() => reports(controller))
    .toEqual([
      'drained eviction_api',
      'hoarder kubelet',
      'intolerant taint_manager',
      'orphan pod_gc',
      'polite node_pressure',
      'preempted preemption',
      'squeezed node_pressure',
    ]);
  expect(logged(controller, 'pod evicted').find(({ pod }) => pod === 'squeezed')).toMatchObject({
    namespace: 'default',
    node: 'web-1',
    owner: 'ReplicaSet/shop',
    message: expect.stringContaining('The node was low on resource: memory'),
  });
  expect(await count(controller)).toBe(7);
  expect(await count(controller, { cause: 'node_pressure', namespace: 'default', nodepool: 'web' })).toBe(2);
}, 240_000);

test('a relist finds what the watch missed, and neither it nor a restart counts a pod twice', async () => {
  // With no kubelet, an evicted pod stays in every list.
  await cluster.addMachine({ name: 'node' });
  for (const name of ['seen', 'missed', 'later']) await cluster.addPod({ name, node: 'node' });
  const proxy = await cluster.startProxy();
  const first = await watching(proxy.kubeconfig);
  await evict('seen');
  await expect.poll(() => reports(first)).toEqual(['seen eviction_api']);

  const relist = proxy.hold((request) => isPodRequest(request) && !request.watch);
  await expect.poll(() => proxy.expireWatches(isPodRequest)).toBe(1);
  await relist.reached();
  await cluster.kubelets.evictPod('missed');
  relist.release();
  await expect.poll(() => count(first)).toBeGreaterThanOrEqual(2);
  await first.stop();
  expect(reports(first)).toEqual(['missed node_pressure', 'seen eviction_api']);

  const second = await watching();
  for (const name of ['seen', 'missed'])
    await cluster.api.delete(paths.pods('default', name), { gracePeriodSeconds: 0 });
  await evict('later');
  await expect.poll(() => reports(second)).toEqual(['later eviction_api']);
  expect(await count(second)).toBe(1);
});
