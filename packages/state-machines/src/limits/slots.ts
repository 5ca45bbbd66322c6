import { NEVER } from '../duration.ts';
import { LEDGER_BOUNDS, stepOf, type Ledger, type Repair, type TakenStep } from '../ledger/ledger.ts';
import { amountOf, DEFAULT_MAX_CONCURRENT } from '../policy.ts';
import { lastCure } from '../steps/current.ts';
import { kindOf } from '../steps/kinds.ts';
import { poolCount } from '../world/sums.ts';
import { isUnseen, rulesFor, subjectOf, type Subject, type World } from '../world/world.ts';

export interface Slots {
  limit: number;
  free: number;
  /** Names of the claims that hold one. */
  holders: string[];
  /** Names of the claims whose drain has stalled. No other drain starts in their pool. */
  stalledDrains: string[];
}

/** By when a cure that has worked has settled. A node that keeps interrupting that must not keep the others waiting. */
export function settlesBy(world: World, repair: Repair): number {
  const cure = lastCure(repair);
  return cure ? kindOf(cure).endsAt(cure) + rulesFor(world, repair.pool).settleFor : NEVER;
}

/** What a repair takes from the limits. A stalled one gives its pool's slot up, but its node is still lost. */
export function useOf(world: World, uid: string, repair: Repair, now: number): 'slot' | 'stalled' | undefined {
  const [subject, step] = [subjectOf(world, uid), repair.steps.at(-1)];
  const claim = subject.claim?.facts;
  if (!((claim ?? subject.node) || isUnseen(world, subject)) || !step) return undefined;
  const refused = world.refusals.has(uid);
  if (step.action === 'Replace' && step.cancelled && refused) return undefined;
  if (claim?.deletedAt !== undefined && (refused || claim.notice?.reason === 'Stalled')) return 'stalled';
  const isSettling = subject.repair?.chart?.tags.has('settling') === true && now < settlesBy(world, repair);
  return isSettling || kindOf(step).holdsSlot(step, now) ? 'slot' : hasStalledDrain(repair) ? 'stalled' : undefined;
}

function hasStalledDrain(repair: Repair): boolean {
  const drain = stepOf(repair, 'Drain');
  return drain?.stalled !== undefined && drain.endedAt === undefined;
}

function namesOf(world: World, ledger: Ledger, fits: (uid: string, repair: Repair) => boolean): string[] {
  const nameOf = (subject: Subject, { claim }: Repair): string | undefined =>
    isUnseen(world, subject) ? claim : (subject.claim ?? subject.node)?.facts.name;
  return Object.entries(ledger.repairs)
    .flatMap(([uid, repair]) => (fits(uid, repair) ? (nameOf(subjectOf(world, uid), repair) ?? []) : []))
    .sort();
}

export const countSteps = (ledger: Ledger, action: TakenStep['action']): number =>
  Object.values(ledger.repairs).filter((repair) => stepOf(repair, action)).length;

export function slotsOf(world: World, ledger: Ledger, pool: string, now: number): Slots {
  const holders = namesOf(
    world,
    ledger,
    (uid, repair) => repair.pool === pool && useOf(world, uid, repair, now) === 'slot',
  );
  const stalledDrains = namesOf(world, ledger, (_, repair) => repair.pool === pool && hasStalledDrain(repair));
  const limit = amountOf(rulesFor(world, pool).maxConcurrent, poolCount(world.sums, pool, now).total);
  const free = Math.max(0, Math.min(limit - holders.length, LEDGER_BOUNDS.slots - countSteps(ledger, 'Replace')));
  return { limit, free, holders, stalledDrains };
}

export const clusterLimit = ({ options, claimed }: World): number =>
  amountOf(options.maxConcurrent ?? DEFAULT_MAX_CONCURRENT, claimed);

/** The names of the claims that count towards the cluster's limit. */
export const inFlight = (world: World, ledger: Ledger, now: number): string[] =>
  namesOf(world, ledger, (uid, repair) => useOf(world, uid, repair, now) !== undefined);
