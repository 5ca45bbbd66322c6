import { expect, it } from 'vitest';
import { HOUR, MINUTE, SECOND } from '../duration.ts';
import { DEADLOCK, deadlock, fleet, ready, T0, TIMEOUT } from '../engine.fixtures.ts';

const notReadyTaint = { addedAt: T0 - MINUTE };

it.each([
  ['Unknown starts at its stamp', 'n0', ready('Unknown', T0 - HOUR), T0 - HOUR],
  ['a missing stamp starts now', 'n0', ready('Unknown'), T0],
  ['a future stamp starts now', 'n0', ready('Unknown', T0 + HOUR), T0],
  ['False starts no earlier than the node was seen healthy', 'n0', ready('False', T0 - HOUR), T0],
  ['False starts no earlier than its taint', 'new', { ...ready('False', T0 - HOUR), notReadyTaint }, T0 - MINUTE],
  [
    'with no Ready condition the taint counts',
    'n0',
    { ready: undefined, unreachableTaint: notReadyTaint },
    T0 - MINUTE,
  ],
  ['Ready is healthy whatever taint lingers', 'n0', { unreachableTaint: notReadyTaint }, undefined],
  ['a condition that was there before us starts now', 'new', deadlock(T0 - HOUR), T0],
])('%s', (_, name, facts, since) => {
  const cluster = fleet({ conditions: [DEADLOCK] });
  cluster.claim(name);
  cluster.node(name, facts);
  expect(cluster.entry(name).fault?.since).toBe(since);
});

it.each([ready('False', T0 - HOUR), deadlock(T0 - HOUR)])(
  'does not let a slow clock date an unwatched fault back',
  (facts) => {
    const cluster = fleet({ conditions: [DEADLOCK] });
    cluster.wait(10 * MINUTE);
    cluster.node('n0', facts, 'listed');
    expect(cluster.entry('n0').fault?.since).toBe(cluster.now - 2 * SECOND);
  },
);

it('does not count the drain for an earlier fault, even if the ledger still has it', () => {
  const cluster = fleet({ conditions: [{ ...DEADLOCK, action: 'Drain' }] });
  const drains = { 'uid-n0': { claim: 'n0', pool: 'web', at: T0 - HOUR, emptiedAt: T0 - HOUR } };
  cluster.node('n0', deadlock(T0));
  cluster.repair.observeLedger({ ...cluster.world.ledger, drains });
  cluster.wait(TIMEOUT);
  expect(cluster.verdict('n0')).toBe('Degraded.Draining');
});

function flipped(sight: 'watched' | 'listed') {
  const cluster = fleet();
  cluster.node('n0', ready('Unknown', T0));
  cluster.wait(MINUTE);
  cluster.node('n0', ready('False', T0 + MINUTE), sight);
  return cluster;
}

it('runs on through a flip that was watched, and restarts at one that was not', () => {
  expect(flipped('watched').entry('n0').fault?.since).toBe(T0);
  expect(flipped('listed').entry('n0').fault?.since).toBe(T0 + MINUTE);
});

it.each([
  ['carries a clock over a restart', T0 + MINUTE, T0],
  ['drops a carried clock if the node has changed since', T0 + 90 * SECOND, T0 + 90 * SECOND],
])('%s', (_, stamp, since) => {
  const next = fleet({}, 0);
  next.now += 2 * MINUTE;
  next.repair.observeLedger(flipped('watched').world.ledger);
  next.repair.observeClaim('n0', fleet().world.claims.get('n0')?.facts);
  next.node('n0', ready('False', stamp), 'listed');
  expect(next.entry('n0').fault?.since).toBe(since);
});

it('condemns a node at its deadline and not a millisecond before', () => {
  const cluster = fleet();
  cluster.node('n0', ready('Unknown', T0));
  cluster.wait(TIMEOUT - 1);
  expect(cluster.verdict('n0')).toBe('NotReady.Waiting');
  cluster.wait(1);
  expect(cluster.verdict('n0')).toBe('NotReady.Replacing');
});

it('does not add the startup grace to the timeout', () => {
  const cluster = fleet();
  cluster.claim('new', { initialized: false });
  cluster.node('new', { ...ready('Unknown', T0), createdAt: T0 });
  cluster.wait(10 * MINUTE - 1);
  expect(cluster.verdict('new')).toBe('Joining');
  cluster.wait(1);
  expect(cluster.verdict('new')).toBe('NotReady.Replacing');
});
