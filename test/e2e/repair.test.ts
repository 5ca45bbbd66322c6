import { expect, test } from 'vitest';
import { useCluster } from './cluster.ts';

const cluster = useCluster({ controllers: ['nodelifecycle'], scheduler: false, nodeMonitorGrace: 6000 });

test('a node whose kubelet dies is replaced, and says why', async () => {
  const [{ node, claim }] = await cluster.createPool({ name: 'web', size: 3, unreachableTimeout: '2s' });
  const controller = await cluster.start();
  await cluster.kubelets.kill(node);

  await expect.poll(() => cluster.claim(claim)).toBeUndefined();
  expect(await cluster.events('UnreachableTimeoutExceeded', claim)).toMatchObject([
    { type: 'Warning', related: { name: node } },
  ]);
  await expect.poll(() => controller.metric('deadwood_nodeclaims_disrupted_total', { reason: 'unreachable' })).toBe(1);
  await expect.poll(() => controller.metric('deadwood_nodes', { state: 'Ready' })).toBe(3);
});
