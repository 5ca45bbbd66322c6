/**
 * The fields that we read of a pod, by their numbers in Kubernetes' protobuf, which never change.
 * Pods are most of what is listed at start-up, and as JSON they take more CPU, here and in the API server.
 */
import { dictionary, flag, integer, message, nonZero, repeated, text, time } from './protobuf.ts';
import type { Container, ContainerStatus, Metadata, Pod, Probe } from './types.ts';

type Part<Whole, Key extends keyof Whole> = NonNullable<Whole[Key]>;
type Spec = Omit<Part<Pod, 'spec'>, 'volumes' | 'tolerations'>;
type Status = Part<Pod, 'status'>;
type State = Part<ContainerStatus, 'state'>;

const owner = message<Part<Metadata, 'ownerReferences'>[number]>({
  kind: [1, text],
  name: [3, text],
  uid: [4, text],
  apiVersion: [5, text],
  controller: [6, flag],
});

const metadata = message<Omit<Metadata, 'managedFields'>>({
  name: [1, text],
  namespace: [3, text],
  uid: [5, text],
  resourceVersion: [6, text],
  generation: [7, nonZero],
  creationTimestamp: [8, time],
  deletionTimestamp: [9, time],
  deletionGracePeriodSeconds: [10, integer],
  labels: [11, dictionary],
  annotations: [12, dictionary],
  ownerReferences: [13, repeated(owner)],
  finalizers: [14, repeated(text)],
});

const probe = message<Probe>({
  initialDelaySeconds: [2, nonZero],
  periodSeconds: [4, nonZero],
  failureThreshold: [6, nonZero],
});

const container = message<Container>({
  name: [1, text],
  readinessProbe: [11, probe],
  startupProbe: [22, probe],
  restartPolicy: [24, text],
});

const spec = message<Spec>({
  containers: [2, repeated(container)],
  restartPolicy: [3, text],
  nodeName: [10, text],
  initContainers: [20, repeated(container)],
});

const terminated = message<Part<State, 'terminated'>>({
  exitCode: [1, integer],
  signal: [2, nonZero],
  reason: [3, text],
  message: [4, text],
  startedAt: [5, time],
  finishedAt: [6, time],
  containerID: [7, text],
});

const state = message<State>({
  waiting: [1, message<Part<State, 'waiting'>>({ reason: [1, text], message: [2, text] })],
  running: [2, message<Part<State, 'running'>>({ startedAt: [1, time] })],
  terminated: [3, terminated],
});

const containerStatus = message<ContainerStatus>({
  name: [1, text],
  state: [2, state],
  lastState: [3, state],
  restartCount: [5, integer],
  started: [9, flag],
});

const condition = message<Part<Status, 'conditions'>[number]>({
  type: [1, text],
  status: [2, text],
  lastProbeTime: [3, time],
  lastTransitionTime: [4, time],
  reason: [5, text],
  message: [6, text],
  observedGeneration: [7, nonZero],
});

const status = message<Status>({
  phase: [1, text],
  conditions: [2, repeated(condition)],
  message: [3, text],
  reason: [4, text],
  startTime: [7, time],
  containerStatuses: [8, repeated(containerStatus)],
  initContainerStatuses: [10, repeated(containerStatus)],
});

export const readPod = message<Pick<Pod, 'metadata' | 'spec' | 'status'>>({
  metadata: [1, metadata],
  spec: [2, spec],
  status: [3, status],
});
