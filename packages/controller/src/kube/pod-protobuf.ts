/**
 * The fields that we read of a pod, by their numbers in Kubernetes' protobuf, which never change.
 * Pods are most of what is listed at start-up, and as JSON they take more CPU, here and in the API server.
 */
import type { PbfReader } from 'pbf';
import { metadata } from './metadata-protobuf.ts';
import { flag, integer, message, nonZero, repeated, text, time, type Part } from './protobuf.ts';
import type { Container, ContainerStatus, Metadata, Pod, Probe } from './types.ts';

type Spec = Omit<Part<Pod, 'spec'>, 'volumes' | 'tolerations'>;
type Status = Part<Pod, 'status'>;
type State = Part<ContainerStatus, 'state'>;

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

type Controller = Pick<Part<Metadata, 'ownerReferences'>[number], 'uid' | 'controller'>;

/** What decides whether a pod serves, and whether it replaces one that was reaped. */
interface Outline {
  metadata: Pick<Metadata, 'name' | 'namespace' | 'uid' | 'creationTimestamp' | 'deletionTimestamp'> & {
    ownerReferences?: Controller[];
  };
  status?: { phase?: string; conditions?: { type: string; status: string }[] };
}

const outline = message<Outline>({
  metadata: [
    1,
    message<Outline['metadata']>({
      name: [1, text],
      namespace: [3, text],
      uid: [5, text],
      creationTimestamp: [8, time],
      deletionTimestamp: [9, time],
      ownerReferences: [13, repeated(message<Controller>({ uid: [4, text], controller: [6, flag] }))],
    }),
  ],
  status: [
    3,
    message<Part<Outline, 'status'>>({
      phase: [1, text],
      conditions: [2, repeated(message({ type: [1, text], status: [2, text] }))],
    }),
  ],
});

/** Nearly every pod serves, and of such a one only its state is kept. Any other is read again, in full. */
export function readPodOrOutline(reader: PbfReader): Outline {
  const start = reader.pos;
  const pod = outline(reader);
  const isReady = pod.status?.conditions?.find(({ type }) => type === 'Ready')?.status === 'True';
  if (isReady && pod.status?.phase === 'Running' && !pod.metadata.deletionTimestamp) return pod;
  reader.pos = start;
  return readPod(reader);
}
