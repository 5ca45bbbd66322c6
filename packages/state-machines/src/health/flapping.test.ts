import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { fleet, nodeOf, ready } from '../engine.fixtures.ts';
import { HOUR, LEDGER_BOUNDS, MINUTE, NEVER, SECOND } from '../index.ts';
import { REBOOT, REPLACE } from '../steps/ladder.fixtures.ts';

type Fleet = ReturnType<typeof fleet>;
const flapping = { window: HOUR, timeout: 20 * MINUTE };

function flap(it: Fleet, times: number, down = 120 * SECOND, up = 15 * SECOND, names = ['n0']) {
  for (let time = 0; time < times; time++) {
    for (const name of names) it.node(name, ready('Unknown', it.now));
    it.wait(down);
    for (const name of names) it.node(name, ready('True', it.now));
    it.wait(up);
  }
}

test('120 s of every 135 is a fault after 20 minutes in all, and a Ready node keeps its budgets', () => {
  const it = fleet({ flapping });
  flap(it, 9);
  expect(it.verdict('n0')).toBe('Ready');
  flap(it, 1);
  expect([it.verdict('n0'), it.world.ledger.repairs['uid-n0'].trigger]).toEqual(['Degraded.Replacing', 'flapping']);
  it.claim('n0', { deletedAt: it.now });
  expect(it.world.claims.get('n0')!.state).toBe('Terminating.Draining');
});

test('it survives a restart, and ends when the total falls below the timeout', () => {
  const first = fleet({ flapping, mode: 'Paused' });
  flap(first, 11);
  const next = fleet({ flapping, mode: 'Paused' });
  next.now = first.now;
  next.repair.observeLedger(first.world.ledger);
  next.policy({ flapping, mode: 'Paused', cooldown: 0 });
  expect(next.entry('n0').fault).toEqual(first.entry('n0').fault);
  next.wait(37 * MINUTE);
  expect(next.verdict('n0')).toBe('Paused');
  next.wait(MINUTE);
  expect(next.verdict('n0')).toBe('Ready');
});

test('after a restart, time from before a cure does not count', () => {
  const settings = { flapping, unreachableTimeout: NEVER, steps: [REBOOT, REPLACE] };
  const first = fleet(settings);
  first.repair.configure({ workNamespace: 'work' });
  const silent = ready('Unknown', first.now);
  first.node('n0', silent);
  first.wait(flapping.timeout);
  const { now } = first;
  first.change(() =>
    first.repair.report('uid-n0', { grantedAt: now, startedAt: now, result: 'Failed', resultAt: now }),
  );

  const next = fleet({ ...settings, mode: 'Paused' });
  next.now = now + MINUTE;
  next.repair.observeLedger(first.world.ledger);
  next.node('n0', silent);
  const isFlapping = () => next.entry('n0').faults.some(({ what }) => what === 'flapping');
  next.node('n0', silent);
  expect(isFlapping()).toBe(false);
  next.wait(flapping.timeout);
  expect(isFlapping()).toBe(true);
});

test.for([0, -HOUR, 20 * SECOND, HOUR])(
  'a recovery that the watch brings late adds no time to its period, with a clock that is off by %i ms',
  (skew) => {
    const it = fleet({ flapping, unreachableTimeout: NEVER, mode: 'Paused' });
    const recoveredAt = it.now + 25 * SECOND;
    it.node('n0', ready('Unknown', it.now));
    it.wait(30 * MINUTE);
    const facts = nodeOf('n0', ready('True', recoveredAt + skew));
    it.change(() => it.repair.observeNode('n0', facts, it.now, 'watched', recoveredAt));
    expect(it.verdict('n0')).toBe('Ready');
    expect(it.entry('n0').flaps?.periods).toEqual([[recoveredAt + SECOND, 26 * SECOND]]);
  },
);

test('two short periods are no long one, if the watch was down from the first to the second', () => {
  const it = fleet({ flapping, unreachableTimeout: NEVER });
  it.node('n0', ready('Unknown', it.now));
  it.change(() => it.repair.observeStale('The watch of nodes is not current'));
  it.wait(30 * MINUTE);
  it.node('n0', ready('True', it.now - MINUTE), 'listed');
  it.change(() => it.repair.observeStale(undefined));
  expect([it.verdict('n0'), it.entry('n0').flaps]).toEqual(['Ready', undefined]);
});

test('time in an outage does not count', () => {
  const it = fleet({ flapping });
  flap(it, 20, 120 * SECOND, 15 * SECOND, ['n0', 'n1', 'n2', 'n3', 'n4', 'n5']);
  expect([it.verdict('n0'), it.world.ledger.repairs]).toEqual(['Ready', {}]);
});

test('without the setting, three periods in an hour call for an Event, at most hourly', () => {
  const it = fleet();
  flap(it, 2);
  expect(it.entry('n0').demand).toBeUndefined();
  flap(it, 1);
  expect(it.entry('n0').demand).toMatchObject({
    event: { reason: 'NodeFlapping', note: expect.stringContaining('3 times') },
  });
  it.change(() => it.repair.reportFlapping('n0', it.now));
  flap(it, 26);
  expect(it.entry('n0').demand).toBeUndefined();
  flap(it, 1);
  expect(it.entry('n0').demand?.kind).toBe('reportFlapping');
});

test('however many periods there are, they stay in bounds and are never a fault too soon', async () => {
  const seconds = fc.integer({ min: 1, max: 240 }).map((each) => each * SECOND);
  const property = fc.property(fc.array(fc.tuple(seconds, seconds), { minLength: 15, maxLength: 60 }), (periods) => {
    const it = fleet({ flapping, mode: 'Paused', unreachableTimeout: NEVER }, 3);
    const past: number[][] = [];
    for (const [down, up] of periods) {
      past.push([it.now, it.now + down]);
      flap(it, 1, down, up);
      const total = past.reduce((sum, [from, to]) => sum + Math.max(0, to - Math.max(from, it.now - HOUR)), 0);
      if (it.entry('n0').fault) expect(total).toBeGreaterThanOrEqual(flapping.timeout - SECOND);
      expect(it.world.ledger.flaps['node-n0'].periods.length).toBeLessThanOrEqual(LEDGER_BOUNDS.periods);
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 40 });
});

test('a recovery that a live read shows before a silent watch adds no time', () => {
  const it = fleet({ flapping, unreachableTimeout: NEVER });
  const began = it.now;
  it.node('n0', ready('Unknown', began));
  it.wait(20 * MINUTE);
  expect(it.entry('n0').fault?.trigger).toBe('flapping');
  it.node('n0', ready('True', began - HOUR), 'listed');
  expect(it.verdict('n0')).toBe('Ready');
});

test('a standby counts a period once, if the ledger has it before its own watch shows the recovery', () => {
  const leader = fleet({ flapping });
  const standby = fleet({ flapping });
  for (const it of [leader, standby]) {
    it.node('n0', ready('Unknown', it.now));
    it.wait(2 * MINUTE);
  }
  leader.node('n0', ready('True', leader.now));
  standby.repair.observeLedger(leader.world.ledger);
  standby.node('n0', ready('True', standby.now));
  expect(standby.entry('n0').flaps?.periods).toEqual([[standby.now, 2 * MINUTE]]);
});
