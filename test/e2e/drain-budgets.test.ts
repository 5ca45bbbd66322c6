// `deadwood drain` against the real disruption controller, workload controllers and scheduler.
import { expect, onTestFinished, test } from 'vitest';
import { deployment, paths, pdb, statefulSet, until } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { evictionOf, isReady, workloads } from './workloads.ts';

const cluster = useCluster({ controllers: ['disruption', 'deployment', 'replicaset', 'statefulset'] });
const { podsOf, podsOn, readyPods, isGoing } = workloads(cluster);

async function protect(name: string, rule: object, currentHealthy: number) {
  await cluster.api.apply(pdb({ name, ...rule }));
  await expect.poll(() => cluster.api.get(paths.pdbs('default', name))).toMatchObject({ status: { currentHealthy } });
}

test('under a budget of one at a time, the drain ends as replacements become Ready, and never breaks it', async () => {
  await cluster.createPool({ name: 'old', size: 1 });
  const annotations = { 'sandbox/ready-after': '2s' };
  await cluster.api.apply(deployment({ name: 'shop', replicas: 3, behaviour: 'slow-start', annotations }));
  await readyPods('shop', 3);
  await protect('shop', { maxUnavailable: 1 }, 3);
  await cluster.createPool({ name: 'new', size: 1 });
  const readyCounts: number[] = [];
  const watch = cluster.api.watch(paths.pods(), () =>
    readyCounts.push([...watch.items.values()].filter(isReady).length),
  );
  onTestFinished(watch.stop);
  await watch.synced();
  readyCounts.length = 0;

  expect(await cluster.runDeadwood(['drain', 'old-1'])).toMatchObject({ code: 0, stderr: '' });
  expect(await podsOn('old-1')).toEqual([]);
  expect(await podsOn('new-1')).not.toEqual([]);
  await readyPods('shop', 3);
  expect(Math.min(...readyCounts)).toBe(2);
});

/** Gives what the command said, and by how much it overran its timeout, counted from its first request. */
async function drainAgainstBudget(pool: string, seconds: number) {
  const [first, second] = (await cluster.createPool({ name: pool, size: 2 })).map(({ node }) => node);
  await cluster.addPod({ name: `${pool}-db`, node: first, owner: 'db' });
  await cluster.addPod({ name: `${pool}-web`, node: first, owner: 'web' });
  await cluster.addPod({ name: `${pool}-next`, node: second, owner: 'next' });
  await protect(`${pool}-db`, { minAvailable: 1 }, 1);
  const proxy = await cluster.startProxy();
  const began = Date.now();
  const result = await cluster.runDeadwood(['drain', first!, second!, '--timeout', `${seconds}s`], {
    kubeconfig: proxy.kubeconfig,
  });
  expect(Date.now() - began).toBeGreaterThanOrEqual(seconds * 1000);
  return { ...result, pool, overrun: Date.now() - (proxy.requests[0]?.time ?? began) - seconds * 1000 };
}

test('under a budget that never allows, the others go, the timeout is kept, and the next node is untouched', async () => {
  let run = await drainAgainstBudget('a', 3);
  // A starved machine can overrun, or run out of time before the first answer.
  for (const [pool, seconds] of Object.entries({ b: 8, c: 20 })) {
    if (run.overrun > 2000 || !run.stdout.includes('-web is gone') || !run.stdout.includes('is blocked'))
      run = await drainAgainstBudget(pool, seconds);
  }
  const { pool, code, stderr, overrun } = run;
  expect(overrun).toBeLessThanOrEqual(2000);
  expect(code).toBe(1);
  expect(stderr).toContain(`${pool}-1: Time is up. Pods left: default/${pool}-db (PodDisruptionBudget ${pool}-db).`);
  expect(stderr).toContain(`Not started: ${pool}-2.`);
  expect(await podsOn(`${pool}-1`)).toEqual([`${pool}-db`]);
  expect([await isGoing(`${pool}-db`), await isGoing(`${pool}-next`)]).toEqual([false, false]);
});

test('a StatefulSet pod that is recreated under its name between two tries is not evicted again', async () => {
  await cluster.createPool({ name: 'old', size: 1 });
  await cluster.api.apply(statefulSet({ name: 'db' }));
  const [before] = await readyPods('db', 1);
  await cluster.createPool({ name: 'new', size: 1 });
  // This one keeps the drain going until it has had the late answer.
  await cluster.addPod({ name: 'slow', node: 'old-1', owner: 'slow' });
  await cluster.api.patch(paths.pods('default', 'slow'), { metadata: { finalizers: ['example.com/slow'] } });
  const proxy = await cluster.startProxy();
  proxy.respond(evictionOf('db-0'), 503, { times: 1 });
  const retry = proxy.hold(evictionOf('db-0'));
  const draining = cluster.runDeadwood(['drain', 'old-1'], { kubeconfig: proxy.kubeconfig });
  const late = await retry.reached();

  await cluster.api.delete(paths.pods('default', 'db-0'));
  const after = await until('a new db-0', async () =>
    (await podsOf('db')).find(({ metadata }) => metadata.uid !== before.metadata.uid),
  );
  retry.release();
  await expect.poll(() => late.status).toBe(409);
  await cluster.api.patch(paths.pods('default', 'slow'), { metadata: { finalizers: null } });

  expect(await draining).toMatchObject({ code: 0, stderr: '' });
  expect(await readyPods('db', 1)).toMatchObject([{ metadata: { uid: after.metadata.uid } }]);
});
