/** The fields that we read of a Node, by their numbers in Kubernetes' protobuf. */
import { metadata } from './metadata-protobuf.ts';
import { flag, message, repeated, text, time, type Part } from './protobuf.ts';
import type { Node } from './types.ts';

type Spec = Part<Node, 'spec'>;
type Status = Part<Node, 'status'>;

const taint = message<Part<Spec, 'taints'>[number]>({
  key: [1, text],
  value: [2, text],
  effect: [3, text],
  timeAdded: [4, time],
});

const spec = message<Spec>({
  providerID: [3, text],
  unschedulable: [4, (reader) => flag(reader) || undefined],
  taints: [5, repeated(taint)],
});

const condition = message<Part<Status, 'conditions'>[number]>({
  type: [1, text],
  status: [2, text],
  lastHeartbeatTime: [3, time],
  lastTransitionTime: [4, time],
  reason: [5, text],
  message: [6, text],
});

const address = message<Part<Status, 'addresses'>[number]>({ type: [1, text], address: [2, text] });
const volume = message<Part<Status, 'volumesAttached'>[number]>({ name: [1, text], devicePath: [2, text] });

const status = message<Status>({
  conditions: [4, repeated(condition)],
  addresses: [5, repeated(address)],
  volumesAttached: [10, repeated(volume)],
});

export const readNode = message<Pick<Node, 'metadata' | 'spec' | 'status'>>({
  metadata: [1, metadata],
  spec: [2, spec],
  status: [3, status],
});
