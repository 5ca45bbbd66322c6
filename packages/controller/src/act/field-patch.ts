import { FIELD, FIELD_PARENTS, type KarpenterKind } from '../observe/crd.ts';

const SCHEMA = {
  description: 'How long a node may be NotReady before Deadwood replaces it, such as 90s, 10m or 1h30m, or Never.',
  type: 'string',
  // As Karpenter's own durations, but not zero. A CEL rule would count against the cost budget of Karpenter's CRD.
  pattern: '^(([0-9]+[smh])*0*[1-9][0-9]*[smh]([0-9]+[smh])*|Never)$',
  maxLength: 32,
};

/** The JSON patch that adds the field to a CRD's version v1, at this index, or takes it out. */
export function fieldPatch(kind: KarpenterKind, index = 0, remove = false): object[] {
  const version = `/spec/versions/${index}`;
  const path = `${version}/schema/openAPIV3Schema${[...FIELD_PARENTS[kind], FIELD].map((key) => `/properties/${key}`).join('')}`;
  return [
    { op: 'test', path: `${version}/name`, value: 'v1' },
    remove ? { op: 'remove', path } : { op: 'add', path, value: SCHEMA },
  ];
}
