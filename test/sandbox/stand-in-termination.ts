// How the stand-in for Karpenter finalizes a deleted claim.
import { type Api, tolerate } from './api.ts';
import { conditionOf, FINALIZER, TERMINATION_TIMESTAMP } from './objects.ts';
import { paths } from './paths.ts';
import { isFinished } from './pod-status.ts';
import { milliseconds, timestamp } from './time.ts';

const TAINT = { key: 'karpenter.sh/disrupted', effect: 'NoSchedule' };
const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

function blocksTermination(pod: any) {
  const { deletionTimestamp, ownerReferences = [] } = pod.metadata;
  const stuck = deletionTimestamp && Date.now() > Date.parse(deletionTimestamp) + 60_000;
  const staysWithNode =
    ownerReferences.some(({ kind }: any) => kind === 'DaemonSet' || kind === 'Node') ||
    pod.spec.tolerations?.some(({ key, operator }: any) => key === TAINT.key || (!key && operator === 'Exists'));
  return !isFinished(pod) && !stuck && !staysWithNode;
}

async function remove(api: Api, pod: any, deadline: number) {
  const { namespace, name, uid, annotations, deletionTimestamp } = pod.metadata;
  if (deletionTimestamp && Date.parse(deletionTimestamp) <= deadline + 1000) return;
  const path = paths.pods(namespace, name);
  const preconditions = { uid };
  const left = (deadline - Date.now()) / 1000;
  if (left <= pod.spec.terminationGracePeriodSeconds) {
    await api.delete(path, { preconditions, gracePeriodSeconds: Math.max(1, Math.floor(left)) });
  } else if (annotations?.['karpenter.sh/do-not-disrupt'] !== 'true') {
    const eviction = {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { namespace, name },
      deleteOptions: { preconditions },
    };
    await api.create(`${path}/eviction`, eviction);
  }
}

/** Takes the termination as far as it can go now. */
export async function finalize(api: Api, claim: any, endInstance: (node: string) => Promise<unknown>) {
  const { name, resourceVersion, deletionTimestamp, annotations } = claim.metadata;
  let deadline = annotations?.[TERMINATION_TIMESTAMP];
  if (deadline === undefined && claim.spec.terminationGracePeriod) {
    deadline = timestamp(Date.parse(deletionTimestamp) + milliseconds(claim.spec.terminationGracePeriod));
    await api.patch(paths.claims(name), {
      metadata: { resourceVersion, annotations: { [TERMINATION_TIMESTAMP]: deadline } },
    });
  }
  if (deadline !== undefined && !RFC_3339.test(deadline))
    throw new Error(`${name}: ${TERMINATION_TIMESTAMP} is not RFC 3339`);

  const nodeName = claim.status?.nodeName;
  const node = nodeName && (await api.find(paths.nodes(nodeName)));
  if (node) {
    const taints = node.spec.taints ?? [];
    if (!taints.some(({ key }: any) => key === TAINT.key)) {
      await api.update(paths.nodes(nodeName), { ...node, spec: { ...node.spec, taints: [...taints, TAINT] } });
    }
    if (conditionOf(node, 'Ready')?.status === 'True') {
      const pods = (await api.list(`${paths.pods()}?fieldSelector=spec.nodeName=${nodeName}`)).filter(
        blocksTermination,
      );
      const end = deadline ? Date.parse(deadline) : Infinity;
      await Promise.all(pods.map((pod) => remove(api, pod, end).catch(tolerate(404, 409, 429))));
      if (pods.length > 0) return;
    }
    await endInstance(nodeName);
    await api.delete(paths.nodes(nodeName));
  }
  if (nodeName) await api.delete(paths.nodeLeases(nodeName));
  await api.modify(paths.claims(name), ({ metadata }) => {
    metadata.finalizers = metadata.finalizers?.filter((finalizer: string) => finalizer !== FINALIZER);
  });
}
