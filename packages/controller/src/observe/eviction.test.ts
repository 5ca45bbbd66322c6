import { expect, test } from 'vitest';
import { evictionOf } from './eviction.ts';

const of = (status?: object) => evictionOf({ metadata: { name: 'a' }, status });
const target = (reason: string, status = 'True') => ({
  conditions: [{ type: 'DisruptionTarget', status, reason, message: 'why' }],
});

test.for([
  ['EvictionByEvictionAPI', 'eviction_api'],
  ['TerminationByKubelet', 'kubelet'],
  ['DeletionByTaintManager', 'taint_manager'],
  ['DeletionByDeviceTaintManager', 'taint_manager'],
  ['PreemptionByScheduler', 'preemption'],
  ['DeletionByPodGC', 'pod_gc'],
  ['SomethingNew', 'other'],
] as const)('the reason %s is the cause %s', ([reason, cause]) => {
  expect(of(target(reason))).toEqual({ cause, message: 'why' });
});

test.for([
  ['The node was low on resource: memory.', 'node_pressure'],
  ['Pod was rejected: The node had condition: [DiskPressure].', 'node_pressure'],
  ['Usage of EmptyDir volume "cache" exceeds the limit "1Gi".', 'kubelet'],
])('the kubelet\'s "%s" is %s, even for a pod that Succeeded', ([message, cause]) => {
  expect(of({ phase: 'Succeeded', reason: 'Evicted', message })).toEqual({ cause, message });
});

test('a kubelet eviction that marks the pod as a target is node pressure, whatever its words', () => {
  expect(of({ reason: 'Evicted', message: 'new', ...target('TerminationByKubelet') })?.cause).toBe('node_pressure');
});

test('a pod that failed by itself, has no status, or is a target no longer was not evicted', () => {
  expect(of({ phase: 'Failed', reason: 'DeadlineExceeded' })).toBeUndefined();
  expect(of()).toBeUndefined();
  expect(of(target('EvictionByEvictionAPI', 'False'))).toBeUndefined();
});
