import { describe, expect, test } from 'vitest';
import { isProtected, podFacts, workloadOf } from './pod.ts';

const BORN = Date.parse('2030-01-01T00:00:00Z');
const at = (seconds: number) => new Date(BORN + seconds * 1000).toISOString();
const pod = (metadata: object, status?: object) => ({ metadata: { name: 'a', ...metadata }, status });

describe('the start of an unready pod', () => {
  const running = (seconds: number, started = true) => ({ started, state: { running: { startedAt: at(seconds) } } });
  const restarted = (restartCount: number, from: number, to: number) => ({
    restartCount,
    lastState: { terminated: { startedAt: at(from), finishedAt: at(to) } },
  });
  const startupProbe = { periodSeconds: 10, failureThreshold: 30 };

  /** Its earliest and latest, in seconds, for a pod that was initialized at 10. Each container is a spec and a status. */
  function startOf(containers: [object, object][], phase = 'Running', initialized = 'True') {
    const side = (index: 0 | 1) => containers.map((pair, name) => ({ name: `${name}`, ...pair[index] }));
    const conditions = [{ type: 'Initialized', status: initialized, lastTransitionTime: at(10) }];
    const status = { phase, conditions, containerStatuses: side(1) };
    const { start } = podFacts({ ...pod({}, status), spec: { containers: side(0) } });
    return start && [start.earliest, start.latest].map((time) => (time - BORN) / 1000);
  }

  test('has not come while it is Pending, in init containers, in a startup probe, or pulling one image', () => {
    expect(startOf([[{}, running(20)]], 'Pending')).toBeUndefined();
    expect(startOf([[{}, running(20)]], 'Running', 'False')).toBeUndefined();
    expect(startOf([[{ startupProbe }, running(20, false)]])).toBeUndefined();
    expect(
      startOf([
        [{}, running(20)],
        [{}, { state: { waiting: {} } }],
      ]),
    ).toBeUndefined();
  });

  test('is when its last container ran, and no earlier than its initial delay allows', () => {
    expect(
      startOf([
        [{}, running(20)],
        [{}, running(50)],
      ]),
    ).toEqual([50, 50]);
    expect(startOf([[{ readinessProbe: { initialDelaySeconds: 60 } }, running(20)]])?.[0]).toBe(80);
  });

  test('is no later than a startup probe that has passed could have taken', () => {
    expect(startOf([[{ startupProbe }, running(20)]])).toEqual([20, 320]);
  });

  test('is no later than the first restart, even in a startup probe, and later restarts do not move it', () => {
    expect(startOf([[{ startupProbe }, restarted(1, 20, 320)]])).toEqual([10, 320]);
    expect(startOf([[{ startupProbe }, restarted(9, 5000, 5300)]])).toEqual([10, 310]);
  });
});

test('an annotation overrides a label, and a refused value keeps its reason', () => {
  const key = 'deadwood.dev/max-unready';
  const overrideOf = (annotations?: object) => podFacts(pod({ labels: { [key]: '1m' }, annotations })).override;
  expect(overrideOf()).toEqual({ value: 60_000 });
  expect(overrideOf({ [key]: '2m' })).toEqual({ value: 120_000 });
  expect(overrideOf({ [key]: '2' })).toEqual({ error: expect.stringContaining('has no unit') });
});

test.for([
  [{ phase: 'Succeeded' }, 'completed'],
  [{ phase: 'Failed' }, 'failed'],
  [{ phase: 'Succeeded', reason: 'Evicted' }, 'evicted'],
  [{ phase: 'Running' }, undefined],
] as const)('a pod with the status %j has finished as %s', ([status, finished]) => {
  expect(podFacts(pod({}, status)).finished).toBe(finished);
});

test('any do-not-disrupt but "false" protects a pod', () => {
  const protects = (value?: string) => isProtected(pod({ annotations: { 'karpenter.sh/do-not-disrupt': value } }));
  expect(['true', '30m', 'false', ' False', undefined].map(protects)).toEqual([true, true, false, false, false]);
});

test("a pod's workload is its controller, or the Deployment behind that", () => {
  const ownedBy = (kind: string, name: string, controller = true) =>
    workloadOf(pod({ labels: { 'pod-template-hash': 'abc' }, ownerReferences: [{ kind, name, controller }] }));
  expect(ownedBy('ReplicaSet', 'web-abc')).toBe('Deployment/web');
  expect(ownedBy('ReplicaSet', 'web')).toBe('ReplicaSet/web');
  expect(ownedBy('Job', 'web-abc')).toBe('Job/web-abc');
  expect(ownedBy('Job', 'web', false)).toBeUndefined();
});
