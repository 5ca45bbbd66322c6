import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  Api,
  conditionOf,
  deployment,
  metricValue,
  paths,
  pdb,
  startSandbox,
  TERMINATION_TIMESTAMP,
  timestamp,
  until,
} from './index.ts';
import { useSandbox } from './vitest.ts';

function isRunning(pid: number) {
  try {
    // An orphan stays a zombie in a container whose first process reaps nothing.
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

const traces = (dir: string, pids: object) => [...Object.values(pids).filter(isRunning), ...[dir].filter(existsSync)];

describe('a whole sandbox', () => {
  const sandbox = useSandbox();
  const ready = async (path: string) => conditionOf(await sandbox.api.get(path), 'Ready')?.status;

  test('Kubernetes marks a killed node Unknown, and a revived one brings its pods back', async () => {
    const [dead, alive] = await sandbox.createPool({ name: 'mortal', size: 2 });
    await sandbox.addPod({ name: 'tenant', node: dead.node });
    await sandbox.kubelets.setCondition(alive.node, 'KernelDeadlock', 'True');
    await sandbox.kubelets.kill(dead.node);
    await expect.poll(() => ready(paths.nodes(dead.node))).toBe('Unknown');
    await expect.poll(() => ready(paths.pods('default', 'tenant'))).toBe('False');
    await expect.poll(() => ready(paths.nodes(alive.node))).toBe('True');
    expect(conditionOf(await sandbox.api.get(paths.nodes(alive.node)), 'KernelDeadlock').status).toBe('True');

    await sandbox.kubelets.revive(dead.node);
    await expect.poll(() => ready(paths.pods('default', 'tenant'))).toBe('True');
    const evicted = await sandbox.kubelets.evictPod('tenant');
    expect(conditionOf(evicted, 'DisruptionTarget').reason).toBe('TerminationByKubelet');
    await sandbox.standIn.deletePool('mortal');
  });

  test('the stand-in replaces a deleted claim, and honours a PDB until the termination deadline', async () => {
    const { api } = sandbox;
    const [old] = await sandbox.createPool({ name: 'web', size: 1, terminationGracePeriod: '1h' });
    const readyReplicas = async () => (await api.get(paths.deployments('default', 'web'))).status.readyReplicas;
    await api.apply(deployment({ name: 'web', replicas: 2, pool: 'web' }));
    await api.apply(pdb({ name: 'web', maxUnavailable: 0 }));
    await api.apply(deployment({ name: 'free', pool: 'web' }));
    const nodesOf = async (app: string) =>
      (await api.list(`${paths.pods('default')}?labelSelector=app=${app}`)).map((pod) => pod.spec.nodeName);
    await expect.poll(readyReplicas).toBe(2);
    await expect.poll(() => nodesOf('free')).toEqual([old.node]);
    await expect.poll(async () => (await api.get(paths.pdbs('default', 'web'))).status.currentHealthy).toBe(2);

    await api.delete(paths.claims(old.claim));
    await expect.poll(() => nodesOf('free')).toEqual(['web-2']);
    expect(await nodesOf('web')).toEqual([old.node, old.node]);
    expect((await api.get(paths.claims(old.claim))).metadata.annotations).toHaveProperty([TERMINATION_TIMESTAMP]);

    await api.patch(paths.claims(old.claim), { metadata: { annotations: { [TERMINATION_TIMESTAMP]: timestamp() } } });
    await expect.poll(() => api.find(paths.claims(old.claim))).toBeUndefined();
    expect(await api.find(paths.nodes(old.node))).toBeUndefined();
    await expect.poll(() => nodesOf('web')).toEqual(['web-2', 'web-2']);
  });
});

describe('a sandbox without controllers', () => {
  const sandbox = useSandbox({ controllers: 'none' });

  async function proxied(token = sandbox.token) {
    const proxy = await sandbox.startProxy();
    const client = new Api({ server: proxy.server, ca: readFileSync(sandbox.caFile, 'utf8'), token });
    onTestFinished(() => client.close());
    return { proxy, client };
  }

  test('applying the stock CRDs again drops an added field', async () => {
    await sandbox.api.modify(paths.crds('nodepools.karpenter.sh'), ({ spec }) => {
      const template = spec.versions[0].schema.openAPIV3Schema.properties.spec.properties.template;
      template.properties.spec.properties.unreachableTimeout = { type: 'string' };
    });
    const pool = await sandbox.addPool({ name: 'timed', unreachableTimeout: '5m' });
    expect(pool.spec.template.spec.unreachableTimeout).toBe('5m');
    await sandbox.applyKarpenterCrds();
    await expect
      .poll(async () => (await sandbox.api.get(paths.pools('timed'))).spec.template.spec.unreachableTimeout)
      .toBeUndefined();
  });

  test('a user has only the given rights, also through the proxy', async () => {
    const reader = await sandbox.createUser('reader', [{ apiGroups: [''], resources: ['nodes'], verbs: ['get'] }]);
    const { node } = await sandbox.addMachine({
      name: 'readable',
      ready: 'Unknown',
      since: '2020-01-01T00:00:00Z',
      lease: true,
    });
    const { client } = await proxied(reader.token);
    expect(conditionOf(await client.get(paths.nodes(node)), 'Ready').lastTransitionTime).toBe('2020-01-01T00:00:00Z');
    await expect(client.delete(paths.nodes(node))).rejects.toMatchObject({ status: 403 });
    expect(await sandbox.kubectl('get', 'nodeclaims', '-o', 'name')).toContain('readable-claim');
  });

  test('the proxy refuses, holds and drops requests', async () => {
    const { proxy, client } = await proxied();
    const { node, claim } = await sandbox.addMachine({ name: 'faulty' });
    proxy.respond({ path: '/nodes' }, 429, { times: 1 });
    await expect(client.get(paths.nodes(node))).rejects.toMatchObject({ status: 429 });

    const hold = proxy.hold({ method: 'DELETE' });
    const deletion = client.delete(paths.nodes(node));
    await hold.reached();
    expect(await sandbox.api.find(paths.nodes(node))).toBeDefined();
    hold.release();
    await deletion;

    proxy.dropReply({ method: 'DELETE' });
    await expect(client.delete(paths.claims(claim))).rejects.toMatchObject({ code: 'ECONNRESET' });
    expect(await sandbox.api.find(paths.claims(claim))).toBeUndefined();
    expect(proxy.requests.map(({ status }) => status)).toEqual([429, 200, 200]);
  });

  test('a watch heals after silence, an expiry, a cut and a restart of the API server', async () => {
    const { proxy, client } = await proxied();
    const { items } = client.watch(paths.nodes());
    const faults = { expired: proxy.expireWatches, cut: proxy.cutWatches };
    for (const [name, fault] of Object.entries(faults)) {
      await until('an open watch', () => proxy.silenceWatches());
      await sandbox.addMachine({ name });
      expect(items.has(name)).toBe(false);
      expect(fault()).toBe(1);
      await expect.poll(() => items.has(name)).toBe(true);
    }
    await sandbox.restartApiServer();
    await sandbox.addMachine({ name: 'restarted' });
    await expect.poll(() => items.has('restarted')).toBe(true);
  });
});

test('nothing is left after stop', async () => {
  const { dir, pids, stop } = await startSandbox({ controllers: 'none', karpenterCrds: false });
  onTestFinished(stop);
  expect(traces(dir, pids())).toHaveLength(4);
  await stop();
  expect(traces(dir, pids())).toEqual([]);
});

test.each(['SIGINT', 'SIGKILL'] as const)('nothing is left after %s ends the parent', async (signal) => {
  const script = `
    const { startSandbox } = await import(${JSON.stringify(new URL('index.ts', import.meta.url))});
    const { dir, pids } = await startSandbox({ controllers: 'none', karpenterCrds: false });
    console.log(JSON.stringify({ dir, pids: pids() }));`;
  const parent = spawn(process.execPath, ['--input-type=module', '-e', script], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void parent.kill('SIGKILL'));
  const [line] = await once(createInterface({ input: parent.stdout }), 'line');
  const { dir, pids } = JSON.parse(line);
  expect(traces(dir, pids)).toHaveLength(4);
  parent.kill(signal);
  await expect.poll(() => traces(dir, pids)).toEqual([]);
});

test('a metric is summed over the series that carry the labels', () => {
  const text = '# TYPE n gauge\nn{pool="a",state="Ready"} 2\nn{pool="b",state="Ready"} 3\nn_total 7\n';
  expect([metricValue(text, 'n'), metricValue(text, 'n', { pool: 'b' }), metricValue(text, 'n_total')]).toEqual([
    5, 3, 7,
  ]);
});
