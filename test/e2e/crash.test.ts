import { MINUTE } from '@deadwood/state-machines';
import { expect, test } from 'vitest';
import { type Exchange, type Match, TERMINATION_TIMESTAMP } from '../sandbox/index.ts';
import { CLAIM_DELETION, useFleet } from './fleet.ts';

const fleet = useFleet();

const sends = (text: string) => (exchange: Exchange) => JSON.stringify(exchange.body ?? '').includes(text);
const STEPS: [string, Match][] = [
  ['the grant', sends('forceAfter')],
  ['the status', sends('"TimeoutExceeded"')],
  ['the Event', sends('"UnreachableTimeoutExceeded"')],
  ['the deletion', CLAIM_DELETION],
  ['the termination deadline', sends(TERMINATION_TIMESTAMP)],
];

async function killAt(step: Match, when: 'before' | 'after') {
  const proxy = await fleet.startProxy();
  const held = proxy.hold(step, { when });
  const controller = await fleet.launch({ via: proxy });
  await held.reached();
  await controller.kill();
  return held;
}

test.each(STEPS)('after SIGKILL upon %s, the next controller ends that repair and keeps its slot', async (_, step) => {
  const [first, second] = await fleet.filledPool('web', 4);
  await fleet.die(first, second);
  (await killAt(step, 'after')).discard();

  await fleet.launch();
  await expect.poll(() => fleet.grace(first)).toBe(10 * MINUTE);
  expect(await fleet.reason(first.claim)).toBe('TimeoutExceeded');
  expect(await fleet.events('UnreachableTimeoutExceeded', first.claim)).toHaveLength(1);
  await fleet.untilHeld(second, 'ConcurrencyLimit');
});

test("a killed controller's deletion cannot land once its node has recovered", async () => {
  const [machine] = await fleet.filledPool('web', 3);
  await fleet.die(machine);
  const deletion = await killAt(CLAIM_DELETION, 'before');
  await fleet.setReady(machine.node, 'True');

  await fleet.launch();
  await fleet.untilSays(machine, undefined);
  await expect.poll(async () => (await fleet.ledger()).grants).toEqual({});
  deletion.release();
  await expect.poll(() => deletion.hits[0].status).toBe(409);
  expect(await fleet.isDeleted(machine.claim)).toBe(false);
  expect(await fleet.events('RepairCancelled', machine.claim)).toHaveLength(1);
});

test('a repair whose every reply is lost once still ends, and counts once', async () => {
  const [machine] = await fleet.filledPool('web', 3);
  const proxy = await fleet.startProxy();
  const losses = STEPS.map(([, step]) => proxy.dropReply(step));
  const controller = await fleet.launch({ via: proxy });
  await fleet.die(machine);

  await expect.poll(() => fleet.grace(machine)).toBe(10 * MINUTE);
  await Promise.all(losses.map((loss) => loss.reached()));
  await fleet.finalize(machine);
  await expect.poll(() => controller.metric('deadwood_termination_seconds_count')).toBe(1);
  expect(await controller.metric('deadwood_nodeclaims_disrupted_total')).toBe(1);
});
