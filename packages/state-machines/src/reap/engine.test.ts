import { expect, it } from 'vitest';
import { HOUR, MINUTE, NEVER, SECOND } from '../duration.ts';
import { dead, fleet, ready, reapPolicyOf, T0, TIMEOUT } from '../engine.fixtures.ts';

function reaping(policy = {}) {
  const cluster = fleet();
  cluster.reap.observePolicy('reap', reapPolicyOf(policy));
  const verdict = (name: string) => {
    const pod = cluster.reap.unready.get(`uid-${name}`);
    return pod?.spared ?? pod?.hold?.reason ?? cluster.reap.states.get(`uid-${name}`);
  };
  return [cluster, verdict] as const;
}

it.each([
  ['an overdue pod', {}, {}, 'Unready.Evicting'],
  ['a pod that has not started', {}, { start: undefined }, 'Starting'],
  ['a pod in its initial delay', {}, { start: { earliest: T0 + 1, latest: T0 + 1 } }, 'Starting'],
  ['a finished pod', {}, { finished: 'failed' }, 'Finished.Failed'],
  ['a do-not-disrupt pod', {}, { protected: true }, 'DoNotDisrupt'],
  ['a pod with no controller', {}, { owner: undefined }, 'Unowned'],
  ['the same with includeUnowned', { includeUnowned: true }, { owner: undefined }, 'Unready.Evicting'],
  ['a pod in kube-system', {}, { namespace: 'kube-system' }, 'Unready.Waiting'],
  ['a pod that the selector misses', { selector: { matchLabels: { tier: 'web' } } }, {}, 'Unready.Waiting'],
  ['an override that is not allowed', {}, { override: { value: NEVER } }, 'Unready.Evicting'],
  ['an allowed override', { allowOverride: true }, { override: { value: 2 * HOUR } }, 'Unready.Waiting'],
  ['an override that is refused', { allowOverride: true }, { override: { error: 'no' } }, 'InvalidConfiguration'],
  ['a paused policy', { mode: 'Paused' }, {}, 'Paused'],
  ['a dry run', { mode: 'DryRun' }, {}, 'DryRun'],
])('judges %s', (_, policy, pod: object, expected) => {
  const [cluster, verdict] = reaping(policy);
  cluster.pod('p', pod);
  expect(verdict('p')).toBe(expected);
});

it.each([
  ['right', T0, 0],
  ['ahead', T0 + HOUR, 0],
  ['behind', T0 - 2 * HOUR, 2 * SECOND],
])(
  'spares the pods of a dead node, and starts their clocks when it is back with its own clock %s',
  (_, stamp, slack) => {
    const [cluster, verdict] = reaping();
    cluster.node('n0', dead);
    cluster.pod('p');
    expect(verdict('p')).toBe('NodeNotReady');
    cluster.node('n0', ready('True', stamp));
    cluster.wait(TIMEOUT - slack - 1);
    expect(verdict('p')).toBe('Unready.Waiting');
    cluster.wait(1);
    expect(verdict('p')).toBe('Unready.Evicting');
  },
);

it.each([
  ['a minute has passed', { maxPerMinute: 1 }, 'RateLimit', MINUTE],
  ['maxUnready has passed', {}, 'OwnerLimit', TIMEOUT],
])('takes the next pod once %s', (_, policy, reason, wait) => {
  const [cluster, verdict] = reaping(policy);
  const owner = reason === 'OwnerLimit' ? { owner: 'shared' } : {};
  for (const name of ['p', 'q']) cluster.pod(name, owner);
  cluster.pod('p', { ...owner, deleting: true });
  cluster.wait(wait - 1);
  expect(verdict('q')).toBe(reason);
  cluster.wait(1);
  expect(verdict('q')).toBe('Unready.Evicting');
});

it('keeps the slot of a reap that was called off for as long as its eviction could still land', () => {
  const [cluster, verdict] = reaping();
  cluster.pod('p', { owner: 'shared' });
  cluster.pod('q', { owner: 'shared', node: 'n1' });
  cluster.node('n0', ready('Unknown', T0));
  cluster.wait(MINUTE - 1);
  expect([verdict('p'), verdict('q')]).toEqual(['NodeNotReady', 'OwnerLimit']);
  cluster.wait(1);
  expect(verdict('q')).toBe('Unready.Evicting');
});

it("frees an owner's slot when a replacement is Ready", () => {
  const [cluster, verdict] = reaping();
  const owner = 'shared';
  for (const name of ['p', 'q']) cluster.pod(name, { owner });
  cluster.pod('p', { owner, deleting: true });
  cluster.pod('new', { owner, createdAt: T0, start: undefined });
  expect(verdict('q')).toBe('OwnerLimit');
  cluster.pod('new', { owner, createdAt: T0, ready: true });
  expect(verdict('q')).toBe('Unready.Evicting');
});

it('takes no pod for a replacement that was Ready before the reaped one went', () => {
  const [cluster, verdict] = reaping();
  const owner = 'shared';
  for (const name of ['p', 'q']) cluster.pod(name, { owner });
  cluster.pod('new', { owner, createdAt: T0, start: undefined });
  cluster.pod('new', { owner, createdAt: T0, ready: true });
  cluster.pod('p', { owner, deleting: true });
  expect(verdict('q')).toBe('OwnerLimit');
});
