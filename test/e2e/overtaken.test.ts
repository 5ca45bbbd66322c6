// A status write begins with a read of the claim, and its reason can pass while that read is on its way.
import { setTimeout as sleep } from 'node:timers/promises';
import { HOUR, MINUTE, SECOND } from '@deadwood/state-machines';
import { expect, test } from 'vitest';
import { type Machine, paths, type Proxy, TERMINATION_TIMESTAMP, timestamp, until } from '../sandbox/index.ts';
import { useFleet } from './fleet.ts';

const fleet = useFleet();

const statusWrites = (proxy: Proxy) => proxy.find({ method: 'PATCH', path: /nodeclaims\/.*\/status$/ });

/** Starts the controller, and lets `change` happen between the sending of its read of the claim and the answer. */
async function overtake({ claim }: Machine, change: (controller: any) => Promise<unknown>, args: string[] = []) {
  const proxy = await fleet.startProxy();
  const read = proxy.hold({ method: 'GET', path: `/nodeclaims/${claim}` });
  const controller = await fleet.launch({ via: proxy, args });
  await read.reached();
  // The first read may be the storage probe's.
  await sleep(SECOND);
  await change(controller);
  read.release();
  await until('the reads to be answered', () => read.hits.every(({ status }) => status));
  await sleep(SECOND);
  return proxy;
}

test.each([
  ['within its timeout', 0],
  ['past its timeout', 30 * MINUTE],
])('a node %s that recovers meanwhile gets no condition', async (_, downFor) => {
  const [machine] = await fleet.filledPool('web', 4);
  await fleet.setReady(machine.node, 'Unknown', Date.now() - downFor);

  const proxy = await overtake(machine, async (controller) => {
    await fleet.setReady(machine.node, 'True');
    await expect.poll(() => controller.metric('deadwood_nodes', { state: 'Ready' })).toBe(4);
  });

  expect(statusWrites(proxy)).toEqual([]);
  await fleet.die(machine);
  await fleet.untilDeleted(machine);
  expect(statusWrites(proxy)).not.toEqual([]);
});

test('a termination that gets more time meanwhile is not called Stalled', async () => {
  const [machine] = await fleet.filledPool('web', 4);
  const setDeadline = (at: number) =>
    fleet.api.patch(paths.claims(machine.claim), {
      metadata: { annotations: { [TERMINATION_TIMESTAMP]: timestamp(at) } },
    });
  expect(await fleet.runDeadwood(['replace', machine.node, '--yes'])).toMatchObject({ code: 0 });
  await setDeadline(Date.now());
  await sleep(2 * SECOND);

  await overtake(machine, () => setDeadline(Date.now() + HOUR), ['--stall-after', '1s']);

  expect(await fleet.reason(machine.claim)).toBe('ReplacementRequested');
  expect(await fleet.events('TerminationStalled')).toEqual([]);
  await setDeadline(Date.now());
  await fleet.untilSays(machine, 'Stalled');
});
