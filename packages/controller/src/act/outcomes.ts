import type { ClaimFacts, Step } from '@deadwood/state-machines';
import type { Context } from './context.ts';

/** Counts repairs by what the cluster shows, not by replies, so a deletion whose reply was lost counts too. */
export function countOutcomes({ engine: { world }, counters, time }: Context): (step: Step) => void {
  let { grants } = world.ledger;
  const requested = new Map<string, ClaimFacts>();
  const isDeleted = (uid: string): boolean =>
    (world.claimsByUid.get(uid)?.facts ?? { deletedAt: 0 }).deletedAt !== undefined;

  return ({ claims }) => {
    for (const { facts } of claims) {
      if (isDeleted(facts.uid)) continue;
      if (facts.notice?.reason === 'ReplacementRequested') requested.set(facts.uid, facts);
      else requested.delete(facts.uid);
    }
    for (const [uid, { pool, capacityType }] of requested) {
      if (isDeleted(uid) && requested.delete(uid) && !(uid in grants)) counters.disrupted('manual', pool, capacityType);
    }

    if (grants === world.ledger.grants) return;
    for (const [uid, before] of Object.entries(grants)) {
      const after = world.ledger.grants[uid];
      if ((after ?? before).cancelled || !(after ? after.deleted : isDeleted(uid))) continue;
      if (!before.deleted || before.cancelled) counters.disrupted(before.trigger, before.pool, before.capacityType);
      if (!after) counters.terminated(time.now() - before.at);
    }
    ({ grants } = world.ledger);
  };
}
