// Reaping under the real Deployment and disruption controllers, and the scheduler.
import { expect, test } from 'vitest';
import { deployment, paths, pdb, until } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { logged, workloads } from './workloads.ts';

const cluster = useCluster({ controllers: ['disruption', 'deployment', 'replicaset'] });
const { podsOf, readyPods, isGoing } = workloads(cluster);

test('five pods whose readiness probe never passes are reaped, each with how long it was unready', async () => {
  await cluster.createPool({ name: 'web', size: 1 });
  await cluster.api.apply(deployment({ name: 'shop', replicas: 5, behaviour: 'never-ready' }));
  await expect.poll(() => podsOf('shop')).toHaveLength(5);
  const names = (await podsOf('shop')).map(({ metadata }) => metadata.name);
  await cluster.reapPolicy('web', {
    namespaces: ['default'],
    maxUnready: '2s',
    maxConcurrentPerOwner: 2,
    maxPerMinute: 100,
  });
  const controller = await cluster.start();

  for (const name of names) {
    const line = await until(name, () => logged(controller, 'reaped the pod').find(({ pod }) => pod === name));
    expect(line).toMatchObject({ namespace: 'default', node: 'web-1', owner: 'Deployment/shop', maxUnready: '2s' });
    expect(line.unreadyFor).toMatch(/^\d+[ms]/);
    expect(line.unreadySeconds).toBeGreaterThanOrEqual(2);
    expect(await isGoing(name)).toBe(true);
  }
  const labels = { namespace: 'default', policy: 'web' };
  expect(await controller.metric('deadwood_pods_reaped_total', labels)).toBeGreaterThanOrEqual(5);
});

test('a pod that was Ready and lost its database is held by its budget, and reaped with AlwaysAllow', async () => {
  await cluster.createPool({ name: 'web', size: 1 });
  await cluster.api.apply(deployment({ name: 'api', replicas: 2 }));
  const [sick, well] = (await readyPods('api', 2)).map(({ metadata }) => metadata.name);
  await cluster.kubelets.setPodReady(sick, false);
  const allow = async (unhealthyPodEvictionPolicy?: string) =>
    cluster.api.apply(pdb({ name: 'api', minAvailable: 2, unhealthyPodEvictionPolicy }));
  await allow();
  await expect
    .poll(() => cluster.api.get(paths.pdbs('default', 'api')))
    .toMatchObject({ status: { desiredHealthy: 2 } });
  await cluster.reapPolicy('web', { namespaces: ['default'], maxUnready: '1s' });
  await cluster.start();

  const held = await until('ReapHeld', async () => (await cluster.events('ReapHeld', sick))[0]);
  expect(held.note).toMatch(/PodDisruptionBudget api refuses.*unhealthyPodEvictionPolicy: AlwaysAllow/);
  expect(await isGoing(sick)).toBe(false);
  await allow('AlwaysAllow');
  await expect.poll(() => cluster.events('PodReaped', sick)).toMatchObject([{ type: 'Warning' }]);
  expect([await isGoing(sick), await isGoing(well)]).toEqual([true, false]);
});
