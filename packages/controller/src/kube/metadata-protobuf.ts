import { dictionary, flag, integer, message, nonZero, repeated, text, time, type Part } from './protobuf.ts';
import type { Metadata } from './types.ts';

const owner = message<Part<Metadata, 'ownerReferences'>[number]>({
  kind: [1, text],
  name: [3, text],
  uid: [4, text],
  apiVersion: [5, text],
  controller: [6, flag],
});

export const metadata = message<Omit<Metadata, 'managedFields'>>({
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
