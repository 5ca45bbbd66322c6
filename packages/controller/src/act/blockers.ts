/** Looks at the pods of one node, to say what blocks its termination or what ran on it. */
import { selects, someOf } from '@deadwood/state-machines';
import { list, unless, type Api } from '../kube/api.ts';
import type { DisruptionBudget, List, NodeClaim, Pod } from '../kube/objects.ts';
import { paths, podsOn, withQuery } from '../kube/paths.ts';
import { isFinished, isMirror, isProtected, ownerOf, podName, workloadOf } from '../observe/pod.ts';

/** From the API server's cache, which has an index by node. Otherwise etcd would read every pod of the cluster. */
export async function cachedPodsOn(api: Api, node: string): Promise<Pod[]> {
  const path = withQuery(podsOn(node), { resourceVersion: 0 });
  return (await api.request<List<Pod>>({ method: 'GET', path })).items;
}

export const staysOnNode = (pod: Pod): boolean => isMirror(pod) || ownerOf(pod)?.kind === 'DaemonSet';

export function workloadsOf(pods: Pod[]): string[] {
  const names = pods.flatMap((pod) => (workloadOf(pod) ? [`${workloadOf(pod)} in ${pod.metadata.namespace}`] : []));
  // Every node has the DaemonSets, so they say the least.
  const isDaemon = (name: string): number => Number(name.startsWith('DaemonSet/'));
  return [...new Set(names)].sort().sort((a, b) => isDaemon(a) - isDaemon(b));
}

export async function budgetsOver(api: Api, pod: Pod): Promise<DisruptionBudget[]> {
  const budgets = await unless([403], list<DisruptionBudget>(api, paths.budgets(pod.metadata.namespace)));
  return budgets?.filter(({ spec }) => spec?.selector && selects(spec.selector, pod.metadata.labels)) ?? [];
}

async function describePod(api: Api, pod: Pod): Promise<string> {
  const { deletionTimestamp, finalizers } = pod.metadata;
  if (deletionTimestamp)
    return `${podName(pod)} (${finalizers?.length ? `finalizer ${finalizers.join(', ')}` : 'terminating'})`;
  if (isProtected(pod)) return `${podName(pod)} (do-not-disrupt)`;
  const budget = (await budgetsOver(api, pod)).find(({ status }) => !status?.disruptionsAllowed);
  return podName(pod) + (budget ? ` (PodDisruptionBudget ${budget.metadata.name})` : '');
}

export async function describeBlockers(api: Api, claim: NodeClaim, node: string | undefined): Promise<string> {
  const all = node === undefined ? [] : ((await unless([403], cachedPodsOn(api, node))) ?? []);
  const pods = all.filter((pod) => !staysOnNode(pod) && !isFinished(pod));
  pods.sort((a, b) => (podName(a) < podName(b) ? -1 : 1));
  const described = await Promise.all(pods.map(async (pod, index) => (index < 5 ? describePod(api, pod) : '')));
  const steps = ['Drained', 'VolumesDetached'];
  const step = claim.status?.conditions?.find(({ type, status }) => steps.includes(type) && status !== 'True');
  return [
    pods.length > 0 && `Pods left: ${someOf(described)}.`,
    step && `Karpenter reports ${step.type}=${step.status} (${step.reason}).`,
    `The NodeClaim waits for the finalizer ${someOf(claim.metadata.finalizers ?? [])}.`,
    pods.length === 0 && "Look at Karpenter's log.",
  ]
    .filter(Boolean)
    .join(' ');
}
