/** Deletes the claims whose local volumes went with a machine, so that their pods get new ones. */
import { claimName, type VolumeClaim } from '@deadwood/state-machines';
import { messageOf } from '../../errors.ts';
import { deleteIfSame, find, list } from '../../kube/api.ts';
import { paths, withQuery } from '../../kube/paths.ts';
import type { PersistentVolumeClaim, Pod } from '../../kube/types.ts';
import { PAUSE } from '../../names.ts';
import { claimsOf } from '../../observe/local-data.ts';
import type { Context } from '../context.ts';
import { isRefusal } from '../refusal.ts';
import { stillDemanded, type Writers } from '../writer.ts';

/** A StatefulSet may make a new claim only together with a new pod. */
async function removePendingPods({ api, log }: Context, { namespace, name }: VolumeClaim): Promise<void> {
  const pending = withQuery(paths.pods(namespace), { fieldSelector: 'status.phase=Pending' });
  for (const pod of await list<Pod>(api, pending)) {
    if (!claimsOf(pod).includes(name) || pod.spec?.nodeName || pod.status?.phase !== 'Pending') continue;
    // With its version, so that a pod that has been scheduled meanwhile stays.
    const { uid, resourceVersion } = pod.metadata;
    if (await deleteIfSame(api, paths.pods(namespace, pod.metadata.name), { uid, resourceVersion }, 'repair'))
      log.info({ namespace, pod: pod.metadata.name }, 'deleted a pod that waited for a lost volume');
  }
}

/** Returns whether the claim is gone, and nothing is left to do for it. */
async function clear(context: Context, claim: VolumeClaim, deletes: boolean): Promise<boolean> {
  const { api, log } = context;
  const path = paths.volumeClaims(claim.namespace, claim.name);
  const found = await find<PersistentVolumeClaim>(api, path);
  if (!found && deletes) await removePendingPods(context, claim);
  if (!found || found.metadata.uid !== claim.uid) return true;
  // By UID, since a StatefulSet gives the same name to the next claim.
  if (deletes && !found.metadata.deletionTimestamp && (await deleteIfSame(api, path, { uid: claim.uid }, 'repair')))
    log.warn({ claim: claimName(claim) }, 'deleted the claim of a lost local volume');
  return false;
}

export const localClaimWriters: Writers<'clearClaims'> = {
  async clearClaims(context, subject, demand) {
    const { api, engine, feed, log, time } = context;
    // If the NodeClaim is there after all, or the policy has changed, the demand changes.
    if (demand.remove)
      await Promise.all([
        feed.read(api, 'claims', demand.nodeClaim),
        feed.read(api, 'pause', PAUSE),
        feed.readPolicies(api, 'repairPolicies'),
      ]);
    const current = stillDemanded(context, subject, 'clearClaims');
    if (!current) return;
    const gone: string[] = [];
    let refusal: string | undefined;
    for (const claim of current.claims) {
      try {
        if (await clear(context, claim, demand.remove && current.remove)) gone.push(claimName(claim));
      } catch (error) {
        if (!isRefusal(error)) throw error;
        refusal = messageOf(error);
      }
    }
    if (refusal && refusal !== subject.repair?.cleared?.refusal)
      log.error({ nodeClaim: demand.nodeClaim, error: refusal }, 'could not delete the claim of a lost local volume');
    engine.repair.observeCleared(subject.uid, { at: time.now(), gone, refusal });
  },
};
