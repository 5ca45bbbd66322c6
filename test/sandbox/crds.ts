import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import type { Api } from './api.ts';
import { poolObject } from './objects.ts';
import { paths } from './paths.ts';
import { until } from './time.ts';

const string = { type: 'string' };
const object = (properties: object, required?: string[]) => ({ type: 'object', properties, required });
const array = (items: object) => ({ type: 'array', items });
const strings = { type: 'object', additionalProperties: string };
const quantities = { type: 'object', additionalProperties: { 'x-kubernetes-int-or-string': true } };
const taints = array(object({ key: string, value: string, effect: string }, ['key', 'effect']));

const conditions = {
  ...array(
    object(
      {
        type: string,
        status: { type: 'string', enum: ['True', 'False', 'Unknown'] },
        reason: { type: 'string', maxLength: 1024, pattern: '^([A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?)?$' },
        message: { type: 'string', maxLength: 32_768 },
        lastTransitionTime: { type: 'string', format: 'date-time' },
        observedGeneration: { type: 'integer' },
      },
      ['type', 'status', 'lastTransitionTime'],
    ),
  ),
  'x-kubernetes-list-type': 'map',
  'x-kubernetes-list-map-keys': ['type'],
};

const machineSpec = object(
  {
    nodeClassRef: object({ group: string, kind: string, name: string }, ['group', 'kind', 'name']),
    requirements: array(object({ key: string, operator: string, values: array(string) }, ['key', 'operator'])),
    taints,
    startupTaints: taints,
    expireAfter: string,
    terminationGracePeriod: { type: 'string', pattern: '^([0-9]+[smh])+$' },
  },
  ['nodeClassRef', 'requirements'],
);

function crd(kind: string, spec: object, status: object) {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: object({ spec, status: object({ ...status, conditions }) }, ['spec']) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.karpenter.sh` },
    spec: {
      group: 'karpenter.sh',
      scope: 'Cluster',
      names: { kind, plural },
      versions: [{ name: 'v1', served: true, storage: true, subresources: { status: {} }, schema }],
    },
  };
}

const minimalCrds = [
  crd(
    'NodePool',
    object(
      {
        template: object({ metadata: object({ labels: strings, annotations: strings }), spec: machineSpec }, ['spec']),
        disruption: object({
          consolidateAfter: string,
          consolidationPolicy: string,
          budgets: array(object({ nodes: string }, ['nodes'])),
        }),
        limits: quantities,
        weight: { type: 'integer' },
      },
      ['template'],
    ),
    { resources: quantities },
  ),
  crd(
    'NodeClaim',
    { ...machineSpec, 'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'spec is immutable' }] },
    { providerID: string, nodeName: string, imageID: string, capacity: quantities, allocatable: quantities },
  ),
];

function readCrds(folder: string) {
  const crds = readdirSync(folder)
    .filter((file) => /\.(ya?ml|json)$/.test(file))
    .flatMap((file) => parseAllDocuments(readFileSync(join(folder, file), 'utf8')).map((document) => document.toJS()))
    .filter((document) => document?.kind === 'CustomResourceDefinition');
  for (const { metadata } of minimalCrds) {
    if (!crds.some((found) => found.metadata.name === metadata.name)) {
      throw new Error(`KARPENTER_CRDS names ${folder}, which holds no CRD ${metadata.name}`);
    }
  }
  return crds;
}

/** Applies CRDs, and waits until their objects can be listed. */
export async function applyCrds(api: Api, crds: any[]) {
  await Promise.all(
    crds.map(async (definition) => {
      await api.apply(definition);
      const { group, versions, names } = definition.spec;
      await until(`${names.plural} to be served`, () =>
        api.get(`/apis/${group}/${versions[0].name}/${names.plural}?limit=1`),
      );
    }),
  );
}

/** Applies the stock CRDs, which drops an added field as a Karpenter upgrade does. */
export async function applyKarpenterCrds(api: Api) {
  const folder = process.env.KARPENTER_CRDS;
  await applyCrds(api, folder ? readCrds(folder) : minimalCrds);
  // The API server takes up a changed schema a moment after it has stored it.
  const probe = poolObject({ name: 'schema-probe', unreachableTimeout: '1m' });
  await until('the stock schema to take effect', async () => {
    const pool = await api.create(`${paths.pools()}?dryRun=All`, probe);
    return pool.spec.template.spec.unreachableTimeout === undefined;
  });
}
