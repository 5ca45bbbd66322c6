import { LEDGER_BOUNDS, type Ledger } from '../ledger.ts';
import { amountOf } from '../policy.ts';
import { poolCount } from './sums.ts';
import { rulesFor, type World } from './world.ts';

export interface Slots {
  limit: number;
  free: number;
  /** Names of the claims that hold one. */
  holders: string[];
  /** Names of the claims whose drain has stalled. No other drain starts in their pool. */
  stalledDrains: string[];
}

export function slotsOf(world: World, ledger: Ledger, pool: string): Slots {
  const holders = new Set<string>();
  const stalledDrains: string[] = [];
  const [grants, drains] = [Object.entries(ledger.grants), Object.entries(ledger.drains)];
  for (const [uid, grant] of grants) {
    const claim = grant.pool === pool ? world.claimsByUid.get(uid)?.facts : undefined;
    if (claim && !(claim.deletedAt !== undefined && claim.notice?.reason === 'Stalled')) holders.add(claim.name);
  }
  for (const [uid, drain] of drains) {
    if (drain.pool !== pool || drain.emptiedAt !== undefined || !world.claimsByUid.has(uid)) continue;
    if (drain.stalled === undefined) holders.add(drain.claim);
    else stalledDrains.push(drain.claim);
  }
  const limit = amountOf(rulesFor(world, pool).maxConcurrent, poolCount(world.sums, pool).total);
  const free = Math.max(0, Math.min(limit - holders.size, LEDGER_BOUNDS.slots - grants.length));
  return { limit, free, holders: [...holders].sort(), stalledDrains };
}
