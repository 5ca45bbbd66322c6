import { expect, test } from 'vitest';
import { paths, type Proxy, timestamp, until } from '../sandbox/index.ts';
import { useCluster } from './cluster.ts';
import { deletionOf, HOUR, inSeconds, MINUTE, poolsOn, TIMEOUT, writesTo } from './pools.ts';

const cluster = useCluster({ controllers: 'none' });
const { pool, die, repaired, laterRepair, setTimeoutOf, startWatched } = poolsOn(cluster);
const message = async (claim: string) => (await cluster.notice(claim))?.message;

type Watched = Awaited<ReturnType<typeof startWatched>>;
const TIMEOUTS = [
  ['10m', 10 * MINUTE],
  ['1h30m', 90 * MINUTE],
] as const;

/** Lets a node of each of two pools fall due after `meanwhile`, and gives how late each deletion reached the server. */
async function latenessOfTwoPools(attempt: number, meanwhile: (watched: Watched) => Promise<unknown>) {
  const pools = await Promise.all(
    TIMEOUTS.map(([unreachableTimeout]) => pool(`try-${attempt}-${unreachableTimeout}`, { unreachableTimeout })),
  );
  const watched = await startWatched();
  const proxy: Proxy = watched.proxy;
  const due = pools.map(([machine], index) => ({ ...machine, deadline: inSeconds(4 * attempt + index) }));
  for (const [index, { node, deadline }] of due.entries()) await die(node, deadline - TIMEOUTS[index][1]);
  await until('both nodes to be noticed', () => due.every(({ claim }) => writesTo(proxy, claim).length > 0));
  await meanwhile(watched);
  const inTime = Date.now() < due[0].deadline;

  for (const { claim } of due) await repaired(claim);
  await Promise.all(cluster.controllers.map((controller) => controller.stop()));
  const lateness = due.map(({ claim, deadline }) => deletionOf(proxy, claim).time - deadline);
  expect(Math.min(...lateness)).toBeGreaterThanOrEqual(0);
  return inTime ? lateness : lateness.map(() => Infinity);
}

test.for<[string, (watched: Watched) => Promise<unknown>]>([
  ['with no further watch event', async ({ proxy }) => expect(proxy.silenceWatches()).toBeGreaterThan(2)],
  [
    'across a restart',
    async ({ proxy, controller }) => {
      await controller.stop();
      await cluster.start({ kubeconfig: proxy.kubeconfig });
    },
  ],
])('two pools are each repaired within 1 s of their own deadline and never before it, %s', async ([, meanwhile]) => {
  // A busy machine can make any one repair late, but none early.
  let best = [Infinity, Infinity];
  for (let attempt = 1; attempt <= 3 && Math.max(...best) > 1000; attempt++) {
    best = (await latenessOfTwoPools(attempt, meanwhile)).map((late, index) => Math.min(late, best[index]));
  }
  expect(Math.max(...best)).toBeLessThanOrEqual(1000);
});

test('dead nodes of a pool that says Never, or nothing, are shown and left untouched', async () => {
  const [never] = await pool('never', { unreachableTimeout: 'Never' });
  const [unset] = await pool('unset');
  for (const { node } of [never, unset]) await die(node);
  const { proxy, controller } = await startWatched();
  await laterRepair();

  expect([never, unset].flatMap(Object.values).flatMap((name) => writesTo(proxy, name))).toEqual([]);
  expect(await controller.metric('deadwood_nodes', { state: 'NotReady.Waiting' })).toBe(2);
});

test('a timeout that is edited mid-wait applies at once, from the same start', async () => {
  const [{ node, claim }] = await pool('web', { unreachableTimeout: '1h' });
  const since = inSeconds(-600);
  await die(node, since);
  await cluster.start();
  await expect.poll(() => message(claim)).toContain(`replaced at ${timestamp(since + HOUR)}`);

  await setTimeoutOf('web', '2h');
  await expect.poll(() => message(claim)).toContain(`replaced at ${timestamp(since + 2 * HOUR)}`);
  await setTimeoutOf('web', 'Never');
  await expect.poll(() => cluster.notice(claim)).toBeUndefined();
  expect(await cluster.isDeleted(claim)).toBe(false);
  await setTimeoutOf('web', '5m');
  await repaired(claim);
});

test("the claim's field comes before the pool's, and the pool's before the annotation", async () => {
  const annotations = { [TIMEOUT]: ' 1.5 H ' };
  const [byPool] = await pool('both', { unreachableTimeout: '2h', annotations, size: 5 });
  const [byAnnotation] = await pool('annotated', { annotations });
  const byClaim = await cluster.addMachine({ name: 'own', pool: 'both', spec: { unreachableTimeout: '3h' } });
  const standalone = await cluster.addMachine({ name: 'alone', spec: { unreachableTimeout: '4h' } });
  const since = inSeconds(-60);
  await cluster.start();

  for (const [{ node, claim }, hours] of [
    [byAnnotation, 1.5],
    [byPool, 2],
    [byClaim, 3],
    [standalone, 4],
  ] as const) {
    await die(node, since);
    await expect.poll(() => message(claim)).toContain(`replaced at ${timestamp(since + hours * HOUR)}`);
  }
});

test('a refused annotation means Never, says why, and does not fall through to the policy', async () => {
  const refusals = { '300': 'has no unit', '0s': 'is zero', '-5m': 'is negative', '9999999999h': 'is too long' };
  await cluster.repairPolicy('all', { unreachableTimeout: '1s' });
  const cases = await Promise.all(
    Object.entries(refusals).map(async ([value, why], index) => {
      const [machine] = await pool(`refused-${index}`, { annotations: { [TIMEOUT]: value } });
      await die(machine.node);
      return { ...machine, name: `refused-${index}`, note: `"${value}" ${why}; write a duration such as 90s` };
    }),
  );
  const { proxy } = await startWatched();
  await laterRepair();

  for (const { name, claim, note } of cases) {
    await expect
      .poll(() => cluster.events('InvalidConfiguration', name))
      .toContainEqual(expect.objectContaining({ type: 'Warning', note: expect.stringContaining(note) }));
    expect(writesTo(proxy, claim)).toEqual([]);
  }
  await cluster.api.patch(paths.pools(cases[0].name), { metadata: { annotations: { [TIMEOUT]: '300s' } } });
  await repaired(cases[0].claim);
});
