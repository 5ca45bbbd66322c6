import { expect, test } from 'vitest';
import type { Pod } from '../kube/types.ts';
import { displacedFrom } from './displaced.ts';
import { FollowedPods } from './followed-pods.ts';
import type { Desired } from './owners.ts';
import { stamp } from './schema.ts';
import { stateOf } from './pod-state.ts';
import { claimReplacements, judge } from './verdict.ts';

const T0 = Date.UTC(2030, 0, 1);
const about = { name: 'r', at: T0, node: 'sick', providerId: '', zone: '' };

function pod(name: string, owner: string, { node = 'sick', made = -900, ready = NaN, metadata = {} } = {}): Pod {
  const [kind, ownerName, apiVersion = 'apps/v1'] = owner.split(' ');
  const ownerReferences = [{ apiVersion, kind, name: ownerName, uid: owner, controller: true }];
  const conditions = isNaN(ready)
    ? []
    : [{ type: 'Ready', status: 'True', lastTransitionTime: stamp(T0 + ready * 1000) }];
  return {
    metadata: { name, namespace: 'shop', creationTimestamp: stamp(T0 + made * 1000), ownerReferences, ...metadata },
    spec: { nodeName: node },
    status: { conditions },
  };
}

const site = { target: 'sick', node: 'sick', faultSince: T0, movedAt: T0 };
const NOW = T0 + 60_000;

function look(workload, where, states, desired: Desired = { unreadable: true }) {
  claimReplacements(workload, where, states);
  return judge(workload, where, states, desired, NOW);
}
function verdict(displaced: Pod, pods: Pod[], desired: Desired, backAt?: number) {
  const noted = { ...displacedFrom([displaced], about)[0], backAt };
  const { workload, blockers } = look(
    noted,
    site,
    pods.map((each) => stateOf(each)),
    desired,
  );
  return { backAt: workload.backAt, blockers };
}
const web = pod('web-a', 'ReplicaSet web');
const sibling = pod('web-b', 'ReplicaSet web', { node: 'other', ready: -800 });

test('DaemonSets, and pods that are finished or unowned, are not displaced, and a borrowed kind keeps its group', () => {
  const pods = [
    pod('agent', 'DaemonSet agent'),
    { ...pod('done', 'Job done'), status: { phase: 'Succeeded' } },
    pod('bare', '', { metadata: { ownerReferences: [] } }),
    pod('db-0', 'StatefulSet db apps.example.com/v1'),
  ];
  expect(displacedFrom(pods, about).map(({ owner }) => owner)).toEqual(['StatefulSet.apps.example.com/db']);
});

test('every owner is noted, and StatefulSets come first', () => {
  const pods = Array.from({ length: 109 }, (_, index) => pod(`p${index}`, `ReplicaSet r${index}`));
  const noted = displacedFrom([...pods, pod('z-0', 'StatefulSet z')], about);
  expect([noted.length, noted[0].owner]).toEqual([110, 'StatefulSet/z']);
});

test('an old pod elsewhere is no replacement, unless the owner wants no more', () => {
  expect(verdict(web, [sibling], { replicas: 2 })).toEqual({ blockers: [{ reason: 'Its owner has made no pod' }] });
  expect(verdict(web, [sibling], { unreadable: true }).backAt).toBeUndefined();
  expect(verdict(web, [sibling], { replicas: 1 })).toEqual({ backAt: T0 + 60_000 });
  expect(verdict(web, [], { isGone: true })).toEqual({ backAt: T0 + 60_000 });
});

test('a pod that Kubernetes evicted before the repair may have been replaced by then', () => {
  const metadata = { deletionTimestamp: stamp(T0 - 270_000), deletionGracePeriodSeconds: 30 };
  const evicted = pod('web-a', 'ReplicaSet web', { metadata });
  const fresh = pod('web-c', 'ReplicaSet web', { node: 'other', made: -300, ready: -290 });
  expect(verdict(evicted, [evicted, fresh], { unreadable: true }).backAt).toBeDefined();
  expect(verdict(web, [web, fresh], { unreadable: true }).backAt).toBeUndefined();
});

test("one of a StatefulSet's pods does not stand in for another", () => {
  const db = pod('db-1', 'StatefulSet db');
  const pods = [pod('db-0', 'StatefulSet db', { node: 'other', made: 5, ready: 9 })];
  expect(verdict(db, pods, { replicas: 2 }).blockers).toEqual([{ pod: 'db-1', reason: 'Its owner has made no pod' }]);
  expect(verdict(db, pods, { replicas: 1 }).backAt).toBeDefined();
});

test('a workload that was back is judged by what its pods are now', () => {
  const fresh = (ready: number) => [pod('web-c', 'ReplicaSet web', { node: 'other', made: 1, ready })];
  const backAt = (ready: number) => verdict(web, fresh(ready), { replicas: 1 }, T0 + 9000).backAt;
  expect([backAt(9), backAt(NaN), backAt(40)]).toEqual([T0 + 9000, undefined, T0 + 40_000]);
});

const serving = pod('web-a', 'ReplicaSet web', { ready: -800 });
const unreadyAt = (seconds: number): Pod => ({
  ...serving,
  status: { conditions: [{ type: 'Ready', status: 'False', lastTransitionTime: stamp(T0 + seconds * 1000) }] },
});
const fresh = (name: string, ready: number) => stateOf(pod(name, 'ReplicaSet web', { node: 'other', made: 1, ready }));

test('a pod that serves is not down, and takes no credit for a new pod', () => {
  const states = [stateOf(serving), fresh('web-c', 5)];
  const { workload } = look(displacedFrom([serving], about)[0], site, states);
  expect([workload.downSince, workload.backAt, states[1].replacesFor]).toEqual([undefined, undefined, undefined]);
});

test('a new pod makes up for one old pod, in one repair', () => {
  const [noted] = displacedFrom([web], about);
  const states = [fresh('web-c', 32)];
  const backAt = (target: string) => look(noted, { ...site, target }, states).workload.backAt;
  expect([backAt('first'), backAt('second')]).toEqual([T0 + 32_000, undefined]);
  states.push(fresh('web-d', 55));
  expect([backAt('second'), backAt('first')]).toEqual([T0 + 55_000, T0 + 32_000]);
});

test('a new leader gives no repair a pod that made up for another', () => {
  const [noted] = displacedFrom([web], about);
  const states = [fresh('web-c', 32)];
  look(noted, { ...site, target: 'first' }, states);
  const stored = look(noted, site, states).workload;
  expect(look(stored, site, [fresh('web-c', 32)]).workload.backAt).toBeUndefined();
  expect(look(stored, site, [fresh('web-c', 32), fresh('web-d', 55)]).workload.backAt).toBe(T0 + 55_000);
});

test('a repair that begins after another has ended does not count its pod again', () => {
  const [noted] = displacedFrom([web], about);
  const listed = [pod('web-c', 'ReplicaSet web', { node: 'other', made: 1, ready: 32 })];
  const followed = new FollowedPods();
  function repair(target: string) {
    followed.follow(noted, target, 'sick');
    followed.takeList(noted, listed);
    const { backAt } = look(noted, { ...site, target }, followed.podsOf(noted)).workload;
    followed.release(target);
    return backAt;
  }
  expect([repair('first'), repair('second')]).toEqual([T0 + 32_000, undefined]);
  listed.push(pod('web-d', 'ReplicaSet web', { node: 'other', made: 1, ready: 55 }));
  expect(repair('third')).toBe(T0 + 55_000);
});

test('a pod that is Ready again after a reboot ends one outage, and the longest of several is kept', () => {
  let [workload] = displacedFrom([serving], about);
  let state = stateOf(serving);
  const see = (next: Pod) => (workload = look(workload, site, [(state = stateOf(next, state))]).workload);
  see(unreadyAt(10));
  expect(see(pod('web-a', 'ReplicaSet web', { ready: 40 }))).toMatchObject({
    downSince: T0 + 10_000,
    returnedAt: T0 + 40_000,
    backAt: undefined,
  });
  expect(see(unreadyAt(50))).toMatchObject({ downSince: T0 + 50_000, returnedAt: undefined, downFor: 30_000 });
});
