import { NEVER, unmetDeadline, type ClaimFacts, type NodeFacts } from '@deadwood/state-machines';
import { Failure, messageOf } from '../errors.ts';
import { find, retryConflicts } from '../kube/api.ts';
import type { NodeClaim } from '../kube/objects.ts';
import { paths } from '../kube/paths.ts';
import { TERMINATION_DEADLINE } from '../names.ts';
import { claimFacts } from '../observe/karpenter.ts';
import { deleteClaim, writeDeadline, writeNotice } from './claim-writes.ts';
import type { Speaker } from './context.ts';
import { recordOnBoth } from './events.ts';

/** A repair on a person's word: status, Event, deletion, deadline. Gives the termination deadline, if it set one. */
export async function replaceNow(
  speaker: Speaker,
  target: ClaimFacts,
  node: NodeFacts | undefined,
  forceAfter: number,
): Promise<number | undefined> {
  const { api, time } = speaker;
  const notice = { reason: 'ReplacementRequested', message: 'Someone ran deadwood replace.' };
  async function read(): Promise<NodeClaim | undefined> {
    const claim = await find<NodeClaim>(api, paths.claims(target.name));
    return claim?.metadata.uid === target.uid ? claim : undefined;
  }

  await retryConflicts(async () => {
    const claim = await read();
    if (!claim) throw new Failure(`NodeClaim ${target.name} has gone meanwhile.`);
    if (claim.metadata.deletionTimestamp) return;
    const recorded = await writeNotice(api, claim, notice, time.now());
    const event = {
      reason: notice.reason,
      note: `${notice.message} Deleting NodeClaim ${target.name}.`,
      occasion: '',
      action: 'Delete',
    };
    await recordOnBoth(speaker, { ...event, lane: 'repair' }, target, node);
    await deleteClaim(api, recorded.metadata);
  });

  return retryConflicts(async () => {
    const claim = await read();
    const facts = claim && claimFacts(claim);
    // For a claim that was terminating already, the time counts from now.
    const from = target.deletedAt === undefined ? (facts?.deletedAt ?? NEVER) : time.now();
    const at = facts && unmetDeadline(facts, from + forceAfter);
    if (claim && at !== undefined) await writeDeadline(api, claim.metadata, at);
    return at;
  }).catch(async (error: unknown) => {
    if (!(await read().catch(() => true))) return undefined;
    throw new Failure(
      `NodeClaim ${target.name} is deleted, but ${TERMINATION_DEADLINE} is not set: ${messageOf(error)}. Run this command again.`,
    );
  });
}
