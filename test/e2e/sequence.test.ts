import { expect, test } from 'vitest';
import { type Exchange, paths, TERMINATION_TIMESTAMP, timestamp, until } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { deletionOf, HOUR, inSeconds, MINUTE, poolsOn, writesTo } from './pools.ts';

const cluster = useCluster({ controllers: 'none' });
const { pool, die, repaired, laterRepair, setTimeoutOf, startWatched } = poolsOn(cluster);
const web = (machine?: object) => pool('web', { unreachableTimeout: '1h', size: 5 }, machine);
const statusWrites = (claim: string) => ({ method: 'PATCH', path: `${paths.claims(claim)}/status` });
const terminationDeadline = (claim: string) =>
  until('the termination deadline', async () => {
    const { annotations, deletionTimestamp } = (await cluster.claim(claim)).metadata;
    return Date.parse(annotations[TERMINATION_TIMESTAMP]) - Date.parse(deletionTimestamp);
  });

test('a repair is status, Event, live check, deletion with preconditions, and only then the deadline', async () => {
  const [{ node, claim }] = await web({ finalizer: true });
  const { proxy } = await startWatched();
  await die(node);
  expect(await terminationDeadline(claim)).toBe(10 * MINUTE);

  const steps: Record<string, (request: Exchange) => unknown> = {
    status: ({ body }) => body?.status?.conditions?.some(({ reason }: any) => reason === 'TimeoutExceeded'),
    event: ({ body }) => body?.reason === 'UnreachableTimeoutExceeded',
    // The Node itself may also be read at any time, by the probe that looks for a restore.
    check: ({ method, path }) => method === 'GET' && path === paths.nodeLeases(node),
    delete: ({ method }) => method === 'DELETE',
    deadline: ({ body }) => body?.metadata?.annotations?.[TERMINATION_TIMESTAMP],
  };
  const seen = proxy.requests.flatMap((request) => Object.keys(steps).filter((step) => steps[step](request)));
  // A step that times out on a busy machine is taken again.
  expect([...new Set(seen)]).toEqual(Object.keys(steps));
  expect(seen[seen.indexOf('delete') - 1]).toBe('check');

  const deletion = deletionOf(proxy, claim);
  const before = proxy.requests.slice(proxy.requests.findIndex(steps.event), proxy.requests.indexOf(deletion));
  expect(before.map(({ path }) => path)).toEqual(
    expect.arrayContaining([
      paths.nodes(node),
      paths.nodeLeases(node),
      paths.claims(claim),
      paths.configMaps('default', 'deadwood-pause'),
    ]),
  );
  const { uid } = (await cluster.claim(claim)).metadata;
  expect(deletion.body.preconditions).toEqual({ uid, resourceVersion: expect.stringMatching(/^\d+$/) });
  for (const [regarding, name] of [
    [claim, node],
    [node, claim],
  ]) {
    const events = () => cluster.events('UnreachableTimeoutExceeded', regarding);
    await expect.poll(events).toMatchObject([{ type: 'Warning', related: { name } }]);
  }
});

test("the termination deadline is no later than the claim's own terminationGracePeriod", async () => {
  const [{ node, claim }] = await web({ finalizer: true, spec: { terminationGracePeriod: '2m' } });
  await die(node);
  await cluster.start();
  expect(await terminationDeadline(claim)).toBe(2 * MINUTE);
});

test("our condition comes and goes beside Karpenter's, and healthy claims are never written to", async () => {
  const [{ node, claim }, ...healthy] = await web();
  const { proxy } = await startWatched();
  const write = proxy.hold(statusWrites(claim), { times: 1 });
  await die(node, Date.now());
  await write.reached();
  // Karpenter writes while our write is on its way.
  const { status } = await cluster.api.modify(`${paths.claims(claim)}/status`, ({ status }) =>
    status.conditions.push({ ...status.conditions[0], type: 'Drifted', reason: 'NodePoolDrifted' }),
  );
  write.release();

  await expect.poll(() => cluster.notice(claim)).toMatchObject({ status: 'True', reason: 'Waiting' });
  expect((await cluster.claim(claim)).status).toEqual({
    ...status,
    conditions: [...status.conditions, await cluster.notice(claim)],
  });
  await cluster.setReady(node, 'True');
  await expect.poll(async () => (await cluster.claim(claim)).status).toEqual(status);
  await laterRepair();
  expect(healthy.flatMap(Object.values).flatMap((name) => writesTo(proxy, name))).toEqual([]);
});

test('a node that only the live check shows to have recovered is kept', async () => {
  const [{ node, claim }] = await web();
  const { proxy, controller } = await startWatched();
  const write = proxy.hold(statusWrites(claim));
  await die(node);
  await write.reached();
  proxy.silenceWatches({ path: paths.nodes() });
  await cluster.setReady(node, 'True');
  write.release();

  await expect.poll(() => controller.logs).toContainEqual(expect.objectContaining({ msg: 'repair cancelled', node }));
  await expect.poll(() => cluster.notice(claim)).toBeUndefined();
  expect(deletionOf(proxy, claim)).toBeUndefined();
});

test('a failing status write stops the repair until it succeeds', async () => {
  const [{ node, claim }] = await web();
  const { proxy } = await startWatched();
  const failing = proxy.respond(statusWrites(claim), 500);
  await die(node);
  await expect.poll(() => failing.hits.length).toBeGreaterThan(2);
  expect(deletionOf(proxy, claim)).toBeUndefined();
  expect(await cluster.events('UnreachableTimeoutExceeded')).toEqual([]);
  failing.remove();
  await repaired(claim);
});

test('a burst of changes during a failing write ends on the latest state', async () => {
  const [dies, recovers] = await web();
  await die(recovers.node, Date.now());
  const { proxy } = await startWatched();
  await expect.poll(() => cluster.reason(recovers.claim)).toBe('Waiting');
  const failing = proxy.respond({ method: 'PATCH', path: paths.claims() }, 500);
  await die(dies.node, Date.now());
  await failing.reached();

  const since = inSeconds(-30);
  for (let round = 2; round <= 9; round++) {
    await cluster.setReady(dies.node, 'True');
    await die(dies.node, since - (9 - round) * 1000);
    await cluster.setReady(recovers.node, round % 2 ? 'True' : 'False');
    await setTimeoutOf('web', `${round}h`);
  }
  failing.remove();
  await expect.poll(async () => (await cluster.notice(dies.claim))?.message).toContain(timestamp(since + 9 * HOUR));
  await expect.poll(() => cluster.notice(recovers.claim)).toBeUndefined();
});

test('an Event that is refused, or never answered, does not stop a repair', async () => {
  const [first, second] = await web();
  const { proxy, controller } = await startWatched();
  const events = { method: 'POST', path: paths.events('default') };
  const refusal = proxy.respond(events, 403);
  await die(first.node);
  await repaired(first.claim);
  refusal.remove();
  const silence = proxy.hold(events);
  await die(second.node);
  await repaired(second.claim);
  silence.discard();

  for (const { claim } of [first, second]) {
    const warning = expect.objectContaining({ msg: 'could not record an Event', name: claim });
    await expect.poll(() => controller.logs).toContainEqual(warning);
  }
});

test.for([
  ['--dry-run', { args: ['--dry-run'] }],
  ['DEADWOOD_DRY_RUN', { env: { DEADWOOD_DRY_RUN: 'True' } }],
] as [string, object][])('%s reports each repair once and writes nothing at all', async ([, start]) => {
  const [first, second] = await web();
  await pool('refused', { annotations: { 'deadwood.dev/unreachable-timeout': '5' }, size: 0 });
  await cluster.repairPolicy('all', {});
  const proxy = await cluster.startProxy();
  const controller = await cluster.start({ kubeconfig: proxy.kubeconfig, ...start });
  const reported = () => controller.logs.filter(({ msg }) => msg === 'dry run: would replace').map(({ node }) => node);
  await die(first.node);
  await expect.poll(reported).toEqual([first.node]);
  await die(second.node);
  await expect.poll(reported).toEqual([first.node, second.node]);

  expect(await controller.metric('deadwood_dry_run_actions_total', { action: 'replace' })).toBe(2);
  expect(await controller.stop()).toBe(0);
  expect(proxy.writes()).toEqual([]);
});
