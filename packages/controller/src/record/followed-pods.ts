/** The pods of the workloads that repairs follow. Each workload is listed once, and the pod watch keeps it current. */
import type { Workload } from '@deadwood/state-machines';
import type { Pod } from '../kube/types.ts';
import { podName } from '../observe/pod.ts';
import { keyOf } from './displaced.ts';
import { ownerName } from './owners.ts';
import { asGone, stateOf, type PodState } from './pod-state.ts';

interface Followed {
  /** By UID. */
  pods: Map<string, PodState>;
  /** The targets of the repairs that follow it, and their nodes. */
  followers: Map<string, string>;
  /** Until the list is in: the UIDs of the pods that the watch has shown gone. */
  deleted?: Set<string>;
}

/** Takes the place of a repair's target on its replacements once it has ended. */
const ENDED = 'an ended repair';
const MOST_SPENT = 1000;

const uidOf = (pod: Pod): string => pod.metadata.uid ?? podName(pod);

export class FollowedPods {
  readonly #workloads = new Map<string, Followed>();
  /** The UIDs of the latest pods that made up for repairs which have ended. No later repair may count them again. */
  readonly #spent = new Set<string>();

  /** Returns whether the workload's pods have yet to be listed. */
  follow(workload: Workload, target: string, node: string): boolean {
    const followed = this.#workloads.get(keyOf(workload)) ?? {
      pods: new Map(),
      followers: new Map(),
      deleted: new Set(),
    };
    this.#workloads.set(keyOf(workload), followed);
    followed.followers.set(target, node);
    return followed.deleted !== undefined;
  }

  /** What the watch has shown since `follow` wins over the list, as the watch will show every later change too. */
  takeList(workload: Workload, pods: Pod[]): void {
    const followed = this.#workloads.get(keyOf(workload));
    if (!followed?.deleted) return;
    for (const pod of pods) {
      const isNews = !followed.pods.has(uidOf(pod)) && !followed.deleted.has(uidOf(pod));
      if (isNews && ownerName(pod) === workload.owner) this.#keep(followed, pod);
    }
    followed.deleted = undefined;
  }

  /** While the watch is behind, a list takes its place. */
  replace(workload: Workload, listed: Pod[], now: number): void {
    const pods = listed.filter((pod) => ownerName(pod) === workload.owner);
    const present = new Set(pods.map(uidOf));
    for (const uid of this.#workloads.get(keyOf(workload))?.pods.keys() ?? [])
      if (!present.has(uid)) this.forget(uid, now);
    for (const pod of pods) this.take(pod);
  }

  take(pod: Pod): void {
    if (this.#workloads.size === 0) return;
    const { namespace = 'default' } = pod.metadata;
    const followed = this.#workloads.get(keyOf({ namespace, owner: ownerName(pod) ?? '' }));
    if (followed) this.#keep(followed, pod);
  }

  #keep({ pods }: Followed, pod: Pod): void {
    const state = stateOf(pod, pods.get(uidOf(pod)));
    if (this.#spent.has(uidOf(pod))) state.replacesFor = ENDED;
    pods.set(uidOf(pod), state);
  }

  /** A pod of a node under repair is kept as gone, since it dates the outage. */
  forget(uid: string, now: number): void {
    for (const { pods, followers, deleted } of this.#workloads.values()) {
      const before = pods.get(uid);
      deleted?.add(uid);
      if (!before) continue;
      if (followers.values().some((node) => node === before.node)) pods.set(uid, asGone(before, now));
      else pods.delete(uid);
    }
  }

  podsOf(workload: Workload): PodState[] {
    return [...(this.#workloads.get(keyOf(workload))?.pods.values() ?? [])];
  }

  followersOf(workload: Workload): string[] {
    return [...(this.#workloads.get(keyOf(workload))?.followers.keys() ?? [])];
  }

  /** Call when a repair has left the ledger. */
  release(target: string): void {
    for (const [key, { pods, followers }] of this.#workloads) {
      const node = followers.get(target);
      if (!followers.delete(target)) continue;
      if (followers.size === 0) this.#workloads.delete(key);
      for (const [uid, pod] of pods) {
        if (pod.life === 'gone' && pod.node === node) pods.delete(uid);
        if (pod.replacesFor !== target) continue;
        pod.replacesFor = ENDED;
        this.#spent.add(uid);
      }
    }
    for (const uid of [...this.#spent].slice(0, -MOST_SPENT)) this.#spent.delete(uid);
  }

  /** Call when this replica stops leading. Its repairs go on. */
  clear(): void {
    this.#workloads.clear();
  }
}
