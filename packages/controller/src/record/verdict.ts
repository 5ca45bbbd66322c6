/**
 * Times a workload's outage, and says what blocks its return.
 *
 * A workload is down from when one of its pods on the node stopped being Ready or was evicted. It is up again when as
 * many pods are Ready as the node had, there or elsewhere. A new pod makes up for one old pod, in one repair.
 */
import { clip, joined, TEXT_BOUNDS, type Workload } from '@deadwood/state-machines';
import type { Desired } from './owners.ts';
import { serves, type PodState } from './pod-state.ts';

export const MOST_BLOCKERS = 5;

export interface Blocker {
  pod?: string;
  reason: string;
}

export interface Verdict {
  workload: Workload;
  blockers?: Blocker[];
}

/** What a repair knows of its node. */
export interface Site {
  target: string;
  node: string;
  /** No outage counts from before this. */
  faultSince: number;
  /** Set while the node does not answer. Its pods may still say Ready. */
  silentSince?: number;
  /** When the node last became Ready. */
  readySince?: number;
  /** When the repair began to move pods. It dates the loss of a pod that went before we looked. */
  movedAt: number;
  goneAt?: number;
}

/** A later node may have the same name. */
const isOn = ({ node, goneAt = Infinity }: Site, pod: PodState): boolean =>
  pod.node === node && pod.createdAt <= goneAt;

const readyTimes = (pods: PodState[]): number[] => pods.flatMap(({ readyAt }) => readyAt ?? []).sort((a, b) => a - b);

/** How many of the workload's pods have left the node. Only those are replaced. */
function lostBy({ displaced }: Workload, site: Site, pods: PodState[]): number {
  const staying = site.goneAt === undefined ? pods.filter((pod) => isOn(site, pod) && pod.life === 'live') : [];
  return Math.max(0, displaced - staying.length);
}

/** How many of the pods that could pass for this repair's replacements are known to make up for another's. */
const countTaken = ({ replacedFrom }: Workload, { target }: Site, pods: PodState[]): number =>
  pods.filter(({ createdAt, replacesFor = target }) => createdAt >= replacedFrom && replacesFor !== target).length;

/** Marks the new pods that make up for this repair's lost ones, the first to be Ready first. */
export function claimReplacements(workload: Workload, site: Site, pods: PodState[]): void {
  if (workload.pods) return;
  const ready = pods.filter((pod) => !isOn(site, pod) && pod.readyAt !== undefined);
  const wanted = lostBy(workload, site, pods) - ready.filter((pod) => pod.replacesFor === site.target).length;
  const free = ready.filter((pod) => pod.replacesFor === undefined && pod.createdAt >= workload.replacedFrom);
  free.sort((a, b) => (a.readyAt ?? 0) - (b.readyAt ?? 0));
  // A new leader has lost the marks, and has only their number. Those pods were the first to be Ready.
  const unmarked = Math.max(0, (workload.takenByOthers ?? 0) - countTaken(workload, site, pods));
  for (const pod of free.slice(unmarked, unmarked + Math.max(0, wanted))) pod.replacesFor = site.target;
}

/** The workload with the start of its present outage. */
function withOutage(workload: Workload, site: Site, pods: PodState[], now: number): Workload {
  const { downSince, returnedAt, downFor = 0 } = workload;
  const here = pods.filter((pod) => isOn(site, pod));
  const isNew = (at: number | undefined): at is number => at !== undefined && at > (returnedAt ?? -Infinity);
  const starts = [...here.map((pod) => pod.downSince), site.silentSince].filter(isNew);
  const hasLostUnseen = starts.length === 0 && lostBy(workload, site, pods) > 0 && isNew(site.movedAt);
  if (hasLostUnseen) starts.push(site.movedAt);
  if (starts.length === 0) return workload;

  // A kubelet's clock may be wrong either way.
  const start = Math.min(now, Math.max(site.faultSince, Math.min(...starts)));
  if (returnedAt === undefined || downSince === undefined) return { ...workload, downSince: downSince ?? start };
  return { ...workload, downSince: start, returnedAt: undefined, downFor: Math.max(downFor, returnedAt - downSince) };
}

/** When it was whole again with the help of pods on the node itself, if it is. */
function returnOf(workload: Workload, site: Site, pods: PodState[], replaced: number[]): number | undefined {
  const { displaced, downSince } = workload;
  if (downSince === undefined || site.silentSince !== undefined || site.goneAt !== undefined) return undefined;
  const here = readyTimes(pods.filter((pod) => isOn(site, pod) && serves(pod)));
  if (here.length === 0 || here.length + replaced.length < displaced) return undefined;
  return Math.max(downSince, site.readySince ?? 0, ...here, ...replaced);
}

function whyNoPod({ failure, unreadable }: Desired): string {
  if (unreadable) return 'No pod has been made, and Deadwood cannot read whether its owner wants one';
  return joined('Its owner has made no pod', failure);
}

/** A pod whose ordinal cannot be read is still wanted. */
function isWanted(name: string, { replicas, firstOrdinal = 0 }: Desired): boolean {
  const ordinal = Number(name.slice(name.lastIndexOf('-') + 1));
  return replicas === undefined || (replicas > 0 && !(ordinal < firstOrdinal || ordinal >= firstOrdinal + replicas));
}

/** `pods` are all of the owner's. Call `claimReplacements` first, for every repair that follows this workload. */
export function judge(before: Workload, site: Site, pods: PodState[], read: Desired, now: number): Verdict {
  const workload = before.backAt === undefined ? withOutage(before, site, pods, now) : before;
  const elsewhere = pods.filter((pod) => !isOn(site, pod));
  // Pods that outlive their owner show that it was not the one that we asked for.
  const desired = read.isGone && !elsewhere.some(({ life }) => life === 'live') ? { replicas: 0 } : read;
  const names = workload.pods?.filter((name) => isWanted(name, desired));
  const replaced = readyTimes(elsewhere.filter((pod) => names?.includes(pod.name) ?? pod.replacesFor === site.target));
  const needed = names?.length ?? workload.displaced;
  const isContent = names ? needed === 0 : elsewhere.filter(serves).length >= (desired.replicas ?? Infinity);

  const at = replaced[needed - 1] ?? (isContent ? replaced.at(-1) : undefined);
  if (at !== undefined || isContent) {
    // A kubelet's clock may be ahead.
    const readyAt = at !== undefined && at <= now ? at : (before.backAt ?? now);
    const { downSince = readyAt } = workload;
    return { workload: { ...workload, downSince, backAt: Math.max(readyAt, downSince) } };
  }
  const returnedAt = returnOf(workload, site, pods, replaced);
  const present = pods.filter(({ life }) => life === 'live' || life === 'terminating');
  const isAwaited = (pod: PodState): boolean =>
    names?.includes(pod.name) ?? (isOn(site, pod) || pod.createdAt >= workload.replacedFrom);
  const blockers: Blocker[] = present
    .filter((pod) => isAwaited(pod) && (isOn(site, pod) || !serves(pod)))
    .map(({ name, trouble }) => ({ pod: name, reason: trouble ?? `Still on ${site.node}` }));
  for (const pod of names ?? [])
    if (!present.some(({ name }) => name === pod)) blockers.push({ pod, reason: whyNoPod(desired) });
  if (!names && replaced.length + blockers.length < needed) blockers.push({ reason: whyNoPod(desired) });
  return {
    workload: {
      ...workload,
      backAt: undefined,
      takenByOthers: Math.max(workload.takenByOthers ?? 0, countTaken(workload, site, pods)) || undefined,
      returnedAt: returnedAt && (workload.returnedAt ?? Math.min(now, returnedAt)),
    },
    blockers: fewOf(blockers.sort((a, b) => ((a.pod ?? '') < (b.pod ?? '') ? -1 : 1))),
  };
}

export function fewOf(blockers: Blocker[]): Blocker[] {
  const few = blockers
    .slice(0, MOST_BLOCKERS)
    .map((each) => ({ ...each, reason: clip(each.reason, TEXT_BOUNDS.about, '...') }));
  return blockers.length > few.length ? [...few, { reason: `And ${blockers.length - few.length} more` }] : few;
}
