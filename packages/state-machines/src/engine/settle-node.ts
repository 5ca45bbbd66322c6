/** Settles a node in two halves: all nodes are assessed before any is decided, as holds depend on the sums. */
import { nextOf } from '../alarms.ts';
import { advance, type Transition } from '../charts/chart.ts';
import { nodeChart, type NodeSituation } from '../charts/node.ts';
import { dataDueAt } from '../data/local-data.ts';
import { NEVER, SECOND } from '../duration.ts';
import { freezeWindow } from '../freeze.ts';
import { notReadySign, READY } from '../health/clock.ts';
import { derive, symptomsOn } from '../health/derived.ts';
import { conditionRules, faultsOf, NOT_READY, unruledOn } from '../health/fault.ts';
import { flappingChangesAt, forgetBefore, trackPeriod } from '../health/flapping.ts';
import { caseOf, firstHold, holdOfStep, runCheck } from '../limits/holds.ts';
import { REACTS_WITHIN } from '../limits/karpenter.ts';
import { isInOutage, noteOutage } from '../limits/outages.ts';
import { activityOf } from '../limits/outlook.ts';
import { quarantineAt } from '../limits/quarantine.ts';
import { isDeleting } from '../limits/tally.ts';
import { advanceRepair } from '../repair/advance.ts';
import { chooseFault, courseOf, type Finding } from '../repair/course.ts';
import { memoryAfter, recoveredAt } from '../repair/memory.ts';
import { lastCure } from '../steps/kinds.ts';
import { deadlineAfterDeath } from '../steps/termination.ts';
import {
  rulesFor,
  type MutableNode,
  type MutableWorld,
  type NodeEntry,
  type Subject,
  type World,
} from '../world/world.ts';
import { demandOf } from './demands.ts';
import { isExpectedAway } from './self-recovery.ts';

const FLAPS_REVIEWED_EVERY = 10 * SECOND;

const subjectOfNode = (node: NodeEntry): Subject => ({
  uid: node.target?.uid ?? node.facts.uid,
  node,
  claim: node.claim,
});

/** Time from before a cure says nothing of whether the node still flaps. */
function forgetCuredFlaps(world: World, node: MutableNode): void {
  const uid = node.target?.uid ?? '';
  const repair = world.repairs.get(uid)?.repair;
  const begun = repair?.fault?.key === READY && !repair.ended ? lastCure(repair)?.startedAt : undefined;
  const curedAt = begun ?? world.ledger.ladders[uid]?.mended.findLast(({ fault }) => fault === READY)?.at ?? 0;
  forgetBefore(node, curedAt);
}

function findCourse(world: World, node: NodeEntry, now: number): Finding {
  // All that is left to do for a terminating node is to stop waiting for its pods once it is dead.
  if (node.claim?.facts.deletedAt !== undefined) return { fault: node.faults.find(({ what }) => what === NOT_READY) };
  const uid = node.target?.uid ?? '';
  const entry = world.repairs.get(uid);
  if (!entry) return chooseFault({ world, memory: world.ledger.ladders[uid], now }, node);
  // Its hold is not known yet, as that depends on its next step. `settleRepair` moves it again with the hold.
  const subject = { ...subjectOfNode(node), repair: entry };
  const { situation } = advanceRepair({ world, entry, subject, held: false, now });
  if (!situation.repair.ended) return courseOf(situation, node);
  return chooseFault({ world, memory: memoryAfter(situation), now }, node);
}

/** Finds the node's faults, and where it stands in its repair. Returns when that may next change by itself. */
export function assess(world: MutableWorld, node: MutableNode, now: number): number {
  node.flaps ??= world.ledger.flaps[node.facts.uid];
  forgetCuredFlaps(world, node);
  const derivedUntil = derive(world, node, conditionRules(world, node), now);
  node.faults = faultsOf(world, node, now);
  const unruled = unruledOn(world, node);
  node.unruled = unruled.length > 0 ? unruled : undefined;
  if (node.unruled ?? symptomsOn(node)[0]) world.suspect.add(node);
  else world.suspect.delete(node);
  const { fault, course } = findCourse(world, node, now);
  node.fault = fault;
  node.course = course;
  // An invalid policy names no conditions, so their absence proves nothing.
  const isJudged = !(node.target && rulesFor(world, node.target.pool).policy?.error);
  const isHealthy = isJudged && !fault && node.readySince !== undefined && node.claim?.facts.initialized !== false;
  node.healthySince = isHealthy
    ? (node.healthySince ?? (world.options.trustTimestamps ? node.readySince : now))
    : undefined;
  if (!fault) node.data = undefined;
  const isRemembered = node.target !== undefined && node.target.uid in world.ledger.ladders;
  const wakes = [
    derivedUntil,
    ...node.faults.map(quarantineAt),
    dataDueAt(world, node),
    isRemembered ? recoveredAt(world, node) : NEVER,
  ];
  return nextOf(now, node.startingUntil, ...wakes, ...node.faults.map(({ deadline }) => deadline));
}

/** From when the node's holds are checked: never while a cure has its time, and at once while a person is asked. */
function judgedFrom(world: World, node: NodeEntry): number {
  const { course, fault } = node;
  if (!course?.isOpen) return fault?.deadline ?? NEVER;
  if (course.curing) return NEVER;
  const { phase, pool } = course.repair;
  const isInvalid = rulesFor(world, pool).policy?.error !== undefined || fault?.timeout.error !== undefined;
  if (isInvalid || phase === 'Unconfirmed' || holdOfStep(node) === 'AwaitingApproval') return -Infinity;
  const onlyWaits = course.kept || phase === 'Settling' || (course.repair.wellSince !== undefined && !course.due);
  // No wait can end under a ledger that cannot be written, and the hold says so.
  if (onlyWaits) return world.ledgerFault ? -Infinity : NEVER;
  return course.due && !course.blocked ? -Infinity : (fault?.deadline ?? NEVER);
}

function situationOf(world: World, node: NodeEntry, now: number): NodeSituation {
  return {
    now,
    deadline: judgedFrom(world, node),
    deleting: isDeleting(node),
    lacksDeadline: deadlineAfterDeath(world, node, now) !== undefined,
    starting: now < node.startingUntil,
    health: notReadySign(node.facts) && !node.course?.kept ? 'notReady' : node.fault ? 'degraded' : 'healthy',
    held: false,
    activity: activityOf(node),
  };
}

function noteFlapping(world: MutableWorld, node: MutableNode, pool: string, now: number): number {
  if (node.clocks?.has(READY) === true || node.periodFrom !== undefined) {
    trackPeriod(node, isExpectedAway(node, now) || isInOutage(world, node, now), !world.stale, now);
  }
  if (node.flaps) world.flapping.add(node);
  else world.flapping.delete(node);
  return flappingChangesAt(node, rulesFor(world, pool).flapping, now);
}

/** Finds the node's hold and steps its chart. Returns when either may next change by itself. */
export function decide(world: MutableWorld, node: MutableNode, now: number, log: Transition[]): number {
  const { facts, target } = node;
  const situation = situationOf(world, node, now);
  // Holds cost much, so they are checked only where the chart would go on without one.
  const { tags } = advance(nodeChart, facts.name, node.chart, situation);
  node.hold = undefined;

  let wakes: number[] = [];
  if (target && now >= situation.deadline && (tags.has('overdue') || tags.has('runsStep'))) {
    const subject = caseOf(world, node, target, now);
    noteOutage(world, node, now);
    node.hold = firstHold(subject);
    wakes = subject.rules.freezes.map((freeze) => freezeWindow(freeze, now).start);
    // A node that flaps is also braked by those that have flapped, which no sum counts.
    if (node.hold && node.fault?.trigger === 'flapping') wakes.push(now + FLAPS_REVIEWED_EVERY);
    wakes.push((world.unanswered?.since ?? NEVER) + REACTS_WITHIN);
  } else if (target && situation.deadline !== NEVER && !tags.has('runsStep')) {
    // Show the hold Rebooting before the deadline too, as that deadline will move when the reboot ends.
    node.hold = runCheck('Rebooting', caseOf(world, node, target, now));
  }
  node.chart = advance(nodeChart, facts.name, node.chart, { ...situation, held: node.hold !== undefined }, log);
  node.state = node.chart.name;
  if (target) wakes.push(noteFlapping(world, node, target.pool, now));
  node.demand = demandOf(node.chart.demands, subjectOfNode(node), world, now);
  return nextOf(now, node.hold?.until, ...wakes);
}
