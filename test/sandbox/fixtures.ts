// Objects that nothing keeps up: their status is what the test last wrote.
import { type Api, ApiError } from './api.ts';
import { leaseObject, machineObjects, podTemplate, poolObject, putCondition, readyCondition } from './objects.ts';
import type { MachineOptions, PodOptions, PoolOptions, Status } from './objects.ts';
import { paths } from './paths.ts';
import { podStatus } from './pod-status.ts';
import { Hopeless, type Moment, timestamp, until } from './time.ts';

export type Machine = { node: string; claim: string };

/** Waits out the moment that a new field takes to reach the schema, and fails where it would be pruned unnoticed. */
function createWhole(api: Api, path: string, object: any) {
  const create = () =>
    api.create(`${path}?fieldValidation=Strict`, object).catch((error) => {
      throw error instanceof ApiError && error.message.includes('unknown field') ? error : new Hopeless(error.message);
    });
  return until(`the CRD to admit ${object.metadata.name} (has install-field run?)`, create, { timeout: 15_000 });
}

export function fixtures(api: Api) {
  const renewLease = (node: string, at?: Moment, seconds?: number) => api.apply(leaseObject(node, at, seconds));

  return {
    renewLease,
    addPool: (options: PoolOptions) => createWhole(api, paths.pools(), poolObject(options)),
    addNamespace: (name: string) => api.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name } }),

    /** `lease` is `true` for one renewed now, or the time of its last renewal. */
    async addMachine({ lease, ...options }: MachineOptions & { lease?: boolean | Moment }): Promise<Machine> {
      const { node, claim } = machineObjects(options);
      if (lease) await renewLease(options.name, lease === true ? undefined : lease);
      await createWhole(api, paths.claims(), claim);
      await api.patchStatus(paths.claims(claim.metadata.name), claim.status);
      await api.create(paths.nodes(), node);
      return { node: node.metadata.name, claim: claim.metadata.name };
    },

    setReady: (node: string, status: Status, since?: Moment) =>
      api.modify(`${paths.nodes(node)}/status`, (object) => putCondition(object, readyCondition(status, since))),

    setNodeCondition: (
      node: string,
      type: string,
      status: Status,
      { reason = type, since }: { reason?: string; since?: Moment } = {},
    ) =>
      api.modify(`${paths.nodes(node)}/status`, (object) =>
        putCondition(object, {
          type,
          status,
          reason,
          lastTransitionTime: since === undefined ? undefined : timestamp(since),
        }),
      ),

    /** A pod with a `node` also gets the status of one that started at `since`. `owner` names a ReplicaSet, or is a reference. */
    async addPod(options: PodOptions & { ready?: boolean; since?: Moment; owner?: string | object }) {
      const { name, namespace = 'default', owner, ready, since = Date.now() } = options;
      const { metadata, spec } = podTemplate(options);
      const reference = typeof owner === 'string' ? { name: owner, uid: `uid-${owner}` } : owner;
      const ownerReferences = reference && [
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', controller: true, ...reference },
      ];
      const pod = await api.create(paths.pods(namespace), { metadata: { ...metadata, name, ownerReferences }, spec });
      if (!options.node) return pod;
      return api.modify(`${paths.pods(namespace, name)}/status`, (object) => {
        object.status = podStatus({ ...object, status: {} }, new Date(since).getTime(), ready);
      });
    },
  };
}
