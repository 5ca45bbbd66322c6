import { describe, expect, test } from 'vitest';
import { DEADWOOD_BIN, type Proxy, paths } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { askedToEvict, EVICTION, evictionOf, isPodRequest, workloads } from './workloads.ts';

const cluster = useCluster({ controllers: 'none' });
const { podsOn, isCordoned, isGoing, forbidEviction, allowEviction } = workloads(cluster);

/** Nodes web-1, web-2 and so on, each with the pods that are named for it, and a proxy to drain them through. */
async function nodesWith(...pods: string[][]) {
  await cluster.createPool({ name: 'web', size: pods.length });
  for (const [index, names] of pods.entries())
    for (const name of names) await cluster.addPod({ name, node: `web-${index + 1}`, owner: name });
  return cluster.startProxy();
}
const drain = ({ kubeconfig }: Proxy, ...args: string[]) => cluster.runDeadwood(['drain', ...args], { kubeconfig });

describe('a drain', () => {
  test('cordons every node first, then empties them in turn, and passes over DaemonSet and mirror pods', async () => {
    const proxy = await nodesWith(['a'], ['b']);
    await cluster.addPod({ name: 'agent', node: 'web-1', owner: { kind: 'DaemonSet', name: 'agent', uid: 'agent' } });
    await cluster.addPod({ name: 'static', node: 'web-1', annotations: { 'kubernetes.io/config.mirror': 'x' } });

    const { code, stdout, stderr } = await drain(proxy, '--nodepool', 'web');
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    const written = new Set(proxy.writes().map(({ path }) => path.replace(/.*(nodes|pods)\//, '')));
    expect([...written]).toEqual(['web-1', 'web-2', 'a/eviction', 'b/eviction']);
    expect(stdout).toMatch(/web-1: default\/a is gone\nweb-1: drained\nweb-2: draining 1 pod\n/);
    expect(stdout).not.toMatch(/agent|static/);
    expect(stdout).not.toContain('\x1b');
    expect([await podsOn('web-1'), await podsOn('web-2')]).toEqual([['agent', 'static'], []]);
  });

  test('refuses unowned pods and emptyDir data on any node before it writes, until each flag is given', async () => {
    const proxy = await nodesWith(['a'], []);
    await cluster.addPod({ name: 'bare', node: 'web-2' });
    const spec = { volumes: [{ name: 'scratch', emptyDir: {} }] };
    await cluster.addPod({ name: 'cache', node: 'web-2', owner: 'cache', spec });
    await cluster.kubelets.finishPod(await cluster.addPod({ name: 'done', node: 'web-2', spec }));

    const refused = await drain(proxy, 'web-1', 'web-2');
    expect(refused.code).toBe(1);
    expect(refused.stderr).toMatch(/default\/bare \(.*--force\), default\/cache \(.*--delete-emptydir-data\)\./);
    expect(await drain(proxy, 'web-2', '--force')).toMatchObject({ code: 1 });
    expect(await drain(proxy, 'web-2', '--delete-emptydir-data')).toMatchObject({ code: 1 });
    expect(proxy.writes()).toEqual([]);

    const flags = ['--force', '--delete-emptydir-data', '--grace-period', '7'];
    expect(await drain(proxy, 'node/web-2', ...flags)).toMatchObject({ code: 0 });
    expect(await podsOn('web-2')).toEqual([]);
    expect(proxy.find(evictionOf('bare'))[0]!.body.deleteOptions.gracePeriodSeconds).toBe(7);
  });

  test('writes nothing in a dry run, or for wrong input', async () => {
    const proxy = await nodesWith(['a', 'b']);
    await forbidEviction('b');
    const { code, stdout } = await drain(proxy, 'web-1', '--dry-run');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /would cordon it and evict 2 pods\n.*default\/a\n.*default\/b +PodDisruptionBudget b allows 0/,
    );

    for (const [args, says] of [
      ['web-1 web-9', 'no Node web-9'],
      ['--nodepool wbe', 'The pools are: web'],
      ['web-1 --nodepool web', 'not both'],
      ['--force', 'Name the nodes'],
      ['web-1 --grace-period 0', '1s or more'],
    ] as const) {
      expect(await drain(proxy, ...args.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(says) });
    }
    expect(proxy.writes()).toEqual([]);
  });

  test('says on Ctrl-C what is still cordoned, and its undo leaves an earlier cordon alone', async () => {
    const { kubeconfig } = await nodesWith(['a'], ['b'], ['c']);
    await forbidEviction('a');
    await cluster.api.patch(paths.nodes('web-2'), { spec: { unschedulable: true } });
    const command = cluster.spawn(DEADWOOD_BIN, ['drain', '--nodepool', 'web', '--kubeconfig', kubeconfig]);
    await command.until('the blocker', () => command.output().includes('default/a is blocked (PodDisruptionBudget a)'));

    expect(await command.kill('SIGINT')).toBe(1);
    expect(command.output()).toMatch(/Interrupted.*before this run: web-2\.\nStill cordoned: web-1, web-3\./s);
    const undo = /To undo: deadwood (.*)/.exec(command.output())![1]!.split(' ');
    expect(undo).toEqual(['drain', '--undo', '--kubeconfig', kubeconfig, 'web-1', 'web-3']);
    const cordons = () => Promise.all(['web-1', 'web-2', 'web-3'].map(isCordoned));
    await cluster.runDeadwood([...undo, '--dry-run']);
    expect(await cordons()).toEqual([true, true, true]);
    expect(await cluster.runDeadwood(undo)).toMatchObject({ code: 0 });
    expect(await cordons()).toEqual([false, true, false]);
  });

  test('with --parallel works on nodes side by side, and after a failure stops them and starts no other', async () => {
    const proxy = await nodesWith(['a'], ['b'], ['c']);
    await forbidEviction('a');
    const held = proxy.hold(evictionOf('b'));
    proxy.respond(evictionOf('b'), 400);
    const draining = drain(proxy, '--nodepool', 'web', '--parallel', '2');
    await expect.poll(() => askedToEvict(proxy)).toEqual(['a', 'b']);
    held.release();

    const { code, stderr } = await draining;
    expect(code).toBe(1);
    expect(stderr).toMatch(/web-2: Pod default\/b cannot be evicted.*\nStopped halfway: web-1\.\nNot started: web-3\./);
    expect(askedToEvict(proxy)).toEqual(['a', 'b']);
  });
});

describe('an error', () => {
  test('for a pod under two budgets fails the command, and names both', async () => {
    const proxy = await nodesWith(['a'], ['b']);
    await forbidEviction('first', 'a');
    await forbidEviction('second', 'a');
    const { code, stderr } = await drain(proxy, 'web-1', 'web-2');
    expect(code).toBe(1);
    expect(stderr).toMatch(/default\/a .*more than one PodDisruptionBudget selects it \(first, second\)/);
    expect(proxy.find(EVICTION)).toHaveLength(1);
  });

  test('for a missing permission fails the command, and says what to grant', async () => {
    await nodesWith(['a']);
    const read = { apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['get', 'list'] };
    const reader = await cluster.createUser('reader', [read]);
    const uncordoned = await cluster.runDeadwood(['drain', 'web-1'], reader);
    expect(uncordoned).toMatchObject({ code: 1, stderr: expect.stringMatching(/web-1 cannot be cordoned.*patch/) });
    expect(uncordoned.stderr).not.toContain('Still cordoned');

    const patcher = await cluster.createUser('patcher', [{ ...read, verbs: ['get', 'list', 'patch'] }]);
    expect(await cluster.runDeadwood(['drain', 'web-1'], patcher)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Grant create on pods\/eviction.*Still cordoned: web-1/s),
    });
    expect(await isGoing('a')).toBe(false);
  });

  test('from throttling, an outage or a reset is retried at every step, no sooner than Retry-After', async () => {
    const proxy = await nodesWith(['throttled', 'unavailable', 'reset']);
    proxy.respond({ method: 'GET', path: '/nodes/' }, 429, { times: 1 });
    proxy.dropReply({ method: 'PATCH' });
    proxy.respond((request) => isPodRequest(request) && proxy.find(EVICTION).length > 0, 504, { times: 1 });
    proxy.respond(evictionOf('throttled'), 429, { times: 1, retryAfter: 2 });
    proxy.respond(evictionOf('unavailable'), 503, { times: 2 });
    proxy.dropRequest(evictionOf('reset'), { times: 1 });

    expect(await drain(proxy, 'web-1')).toMatchObject({ code: 0, stdout: expect.stringContaining('--undo web-1') });
    expect(await podsOn('web-1')).toEqual([]);
    const [first, second] = proxy.find(evictionOf('throttled'));
    expect(second!.time - first!.time).toBeGreaterThanOrEqual(2000);
  });

  test('from a terminating namespace makes the drain wait for the pod to go', async () => {
    const proxy = await nodesWith([]);
    await cluster.addNamespace('closing');
    await cluster.addPod({ name: 'a', namespace: 'closing', node: 'web-1', owner: 'a' });
    await cluster.api.delete(paths.namespaces('closing'));
    // Admission learns of the deletion from a cache.
    const probe = () => cluster.api.create(`${paths.configMaps('closing')}?dryRun=All`, { metadata: { name: 'x' } });
    await expect.poll(() => probe().catch(({ status }) => status)).toBe(403);

    const command = cluster.spawn(DEADWOOD_BIN, ['drain', 'web-1', '--kubeconfig', proxy.kubeconfig]);
    await command.until('the wait', () => command.output().includes('(its namespace is terminating)'));
    await cluster.api.delete(paths.pods('closing', 'a'));
    expect(await command.exited).toBe(0);
    expect(proxy.find(EVICTION).map(({ status }) => status)).toEqual([403]);
  });

  test('from a budget is retried until the budget allows', async () => {
    const proxy = await nodesWith(['a']);
    await forbidEviction('a');
    const draining = drain(proxy, 'web-1', '--timeout', 'Never');
    await expect.poll(() => proxy.find(EVICTION)[0]?.status).toBe(429);
    await allowEviction('a');
    expect(await draining).toMatchObject({ code: 0 });
    expect(await podsOn('web-1')).toEqual([]);
  });
});
