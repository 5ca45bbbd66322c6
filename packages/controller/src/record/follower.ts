/** Notes the workloads of each repair, and looks until they are back. It only reads. */
import {
  awaitsWorkloads,
  isDeletion,
  kindOf,
  MINUTE,
  NEVER,
  SECOND,
  subjectOf,
  type RepairEntry,
  type Workload,
  type World,
} from '@deadwood/state-machines';
import type { Context } from '../act/context.ts';
import { cachedPodsOn } from '../act/drain/blockers.ts';
import { startJobs, type Job } from '../act/jobs.ts';
import { messageOf } from '../errors.ts';
import { bounded, hasStatus, type Api } from '../kube/api.ts';
import type { Pod } from '../kube/types.ts';
import { displacedFrom, keyOf } from './displaced.ts';
import type { FollowedPods } from './followed-pods.ts';
import { podsOf, readDesired } from './owners.ts';
import { claimReplacements, fewOf, judge, type Blocker, type Site, type Verdict } from './verdict.ts';

const LONGEST_REST = 30 * SECOND;
/** A canary's proof rests on the last look. */
const CANARY_REST = 5 * SECOND;

interface Watch {
  entry: RepairEntry;
  /** How far the repair has come, and since when. Looks are frequent after each change. */
  stage: string;
  since: number;
  looks: number;
  /** Set while it rests. */
  cancel?: () => void;
  blockers?: Map<string, Blocker[] | undefined>;
}

export interface Follower {
  update(uid: string): void;
  /** By the key of each workload, as of the last look. */
  blockersOf(uid: string): Watch['blockers'];
  stop(): Promise<void>;
}

function siteOf(world: World, { uid, repair: { about, steps, goneAt } }: RepairEntry): Site {
  const { ready } = subjectOf(world, uid).node?.facts ?? {};
  const move = steps.findLast(
    (step) => step.result !== 'Skipped' && (isDeletion(step) || kindOf(step).role === 'drain'),
  );
  return {
    target: uid,
    node: about?.node ?? '',
    faultSince: about?.fault?.since ?? about?.at ?? 0,
    silentSince: ready?.status === 'Unknown' ? ready.since : undefined,
    readySince: ready?.status === 'True' ? ready.since : undefined,
    movedAt: move?.at ?? steps.at(-1)?.at ?? about?.at ?? 0,
    goneAt,
  };
}

export function startFollower(context: Context, pods: FollowedPods, onLook: (uid: string) => void): Follower {
  const { api, engine, log, time } = context;
  const watches = new Map<string, Watch>();
  const jobs = startJobs(context, (uid) => nextJob(uid));

  function update(uid: string): void {
    const entry = engine.world.repairs.get(uid);
    const before = watches.get(uid);
    const stage = `${entry?.state} ${entry?.repair.goneAt}`;
    if (before?.entry !== entry || (before && before.stage !== stage)) {
      before?.cancel?.();
      const fresh = { stage, since: time.now(), cancel: undefined };
      if (!entry) pods.release(uid);
      if (!entry) watches.delete(uid);
      else if (before?.entry === entry) Object.assign(before, fresh);
      else watches.set(uid, { entry, looks: 0, ...fresh });
    }
    if (entry ?? before) jobs.want(uid);
  }

  function blockersOf(uid: string): Watch['blockers'] {
    return watches.get(uid)?.blockers;
  }

  function stop(): Promise<void> {
    for (const { cancel } of watches.values()) cancel?.();
    pods.clear();
    watches.clear();
    return jobs.stop();
  }

  function nextJob(uid: string): Job | undefined {
    const watch = watches.get(uid);
    if (!watch || !awaitsWorkloads(engine.world, watch.entry)) return undefined;
    const { workloads, about } = watch.entry.repair;
    if (workloads && watch.cancel) return undefined;
    const reader = (signal: AbortSignal): Api => bounded(api, { lane: 'workloads', signal });
    return {
      goal: workloads ? `followWorkloads ${watch.looks}` : 'noteWorkloads',
      subject: { node: about?.node },
      // Its pods may be gone in a moment.
      urgent: !workloads,
      run: (signal) => (workloads ? lookAgain(reader(signal), watch, workloads) : note(reader(signal), watch)),
    };
  }

  async function note(api: Api, watch: Watch): Promise<void> {
    const { about, goneAt = NEVER } = watch.entry.repair;
    try {
      // Without a name, the list would be of the pods that have no node.
      report(watch, about?.node ? displacedFrom(await cachedPodsOn(api, about.node), about) : []);
    } catch (error) {
      if (!hasStatus(error, 403) && time.now() < goneAt + MINUTE) throw error;
      log.warn({ node: about?.node, error: messageOf(error) }, 'could not note the workloads');
      report(watch, []);
    }
  }

  async function lookAgain(api: Api, watch: Watch, noted: readonly Workload[]): Promise<void> {
    const verdicts = await judgeAll(api, watch.entry, noted);
    const judged = (workload: Workload): Workload => verdicts.get(keyOf(workload))?.workload ?? workload;
    watch.blockers = new Map([...verdicts].map(([key, { blockers }]) => [key, blockers]));
    watch.looks++;
    if (watches.get(watch.entry.uid) !== watch) return;
    const longest = watch.entry.repair.canary ? CANARY_REST : LONGEST_REST;
    watch.cancel = time.after(Math.min(longest, Math.max(SECOND, (time.now() - watch.since) / 4)), () => {
      watch.cancel = undefined;
      jobs.want(watch.entry.uid);
    });
    report(watch, noted.map(judged));
  }

  async function judgeAll(api: Api, entry: RepairEntry, workloads: readonly Workload[]): Promise<Map<string, Verdict>> {
    const verdicts = new Map<string, Verdict>();
    const awaited = workloads.filter(({ backAt }) => backAt === undefined || entry.repair.canary);
    if (watches.get(entry.uid)?.entry !== entry) return verdicts;
    const unlisted = awaited.filter((workload) => pods.follow(workload, entry.uid, entry.repair.about?.node ?? ''));
    // Owners whose selector is not known share one list of their namespace.
    const lists = new Map<string, Promise<Pod[]>>();
    const owners = workloads.map(({ owner }) => owner);
    for (const workload of awaited) {
      const { owner, namespace } = workload;
      try {
        const desired = await readDesired(api, workload);
        const isWatched = engine.world.evidence.isRead && !engine.world.evidence.doubt;
        if (unlisted.includes(workload) || !isWatched) {
          if (!desired.labels && !lists.has(namespace)) lists.set(namespace, podsOf(api, namespace, owners));
          const listed = await (desired.labels
            ? podsOf(api, namespace, [owner], desired.labels)
            : lists.get(namespace));
          pods.takeList(workload, listed ?? []);
          if (!isWatched) pods.replace(workload, listed ?? [], time.now());
        }
        shareOut(workload);
        const site = siteOf(engine.world, entry);
        verdicts.set(keyOf(workload), judge(workload, site, pods.podsOf(workload), desired, time.now()));
      } catch (error) {
        // What cannot be seen is not back, and proves no canary.
        const blockers = fewOf([{ reason: `It cannot be read: ${messageOf(error)}` }]);
        verdicts.set(keyOf(workload), { workload: { ...workload, backAt: undefined }, blockers });
      }
    }
    return verdicts;
  }

  /** Gives a workload's new pods to the repairs that follow it. The one that has waited longest comes first. */
  function shareOut(workload: Workload): void {
    const shares = pods.followersOf(workload).flatMap((uid) => {
      const entry = watches.get(uid)?.entry;
      const theirs = entry?.repair.workloads?.find((each) => keyOf(each) === keyOf(workload));
      return entry && theirs ? [{ theirs, site: siteOf(engine.world, entry) }] : [];
    });
    shares.sort((a, b) => (a.theirs.downSince ?? a.site.movedAt) - (b.theirs.downSince ?? b.site.movedAt));
    for (const { theirs, site } of shares) claimReplacements(theirs, site, pods.podsOf(workload));
  }

  function report(watch: Watch, workloads: Workload[]): void {
    const { uid } = watch.entry;
    // A repair that was granted anew meanwhile may have other pods.
    if (watches.get(uid) !== watch || engine.world.repairs.get(uid) !== watch.entry) return;
    engine.repair.observeDisplaced(uid, workloads);
    onLook(uid);
  }

  return { update, blockersOf, stop };
}
