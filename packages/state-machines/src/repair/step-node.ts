/** One step of a node, in two halves: all nodes are counted before any is decided, as holds depend on the sums. */
import { nextOf } from '../alarms.ts';
import { advance, type Transition } from '../charts/chart.ts';
import { asksForSlot, deadlinePassed, nodeChart, type NodeSituation } from '../charts/node.ts';
import { NEVER } from '../duration.ts';
import { same } from '../facts.ts';
import { freezeWindow } from '../freeze.ts';
import { readySymptom } from './clock.ts';
import { caseOf, firstHold } from './holds.ts';
import { climateOf, noteOutage } from './outages.ts';
import { addTally, type Tally } from './sums.ts';
import { deadlineAfterDeath } from './termination.ts';
import { drainOf, keptUntil, type NodeEntry, type World } from './world.ts';

function situationOf(world: World, node: NodeEntry, now: number): NodeSituation {
  const { facts, fault } = node;
  const claim = node.claim?.facts;
  const grant = claim && world.ledger.grants[claim.uid];
  const drain = fault?.action === 'Drain' ? drainOf(world.ledger, node) : undefined;
  const progress = drain?.emptiedAt !== undefined ? 'done' : drain?.stalled !== undefined ? 'stalled' : 'running';
  return {
    now,
    deleting: facts.deleting || claim?.deletedAt !== undefined,
    starting: now < node.startingUntil,
    health: readySymptom(facts) ? 'notReady' : fault ? 'degraded' : 'healthy',
    deadline: fault?.deadline ?? NEVER,
    held: false,
    // A grant for an earlier fault does not let a node skip its drain.
    granted:
      grant !== undefined &&
      !grant.cancelled &&
      (fault?.action !== 'Drain' || (drain !== undefined && progress === 'done')),
    drain: drain && progress,
    keepUntil: keptUntil(drain, fault),
  };
}

/** Replaces what the node adds to the sums. Returns whether that may change another node's hold. */
export function retally(world: World, node: NodeEntry, tally: Tally | undefined): boolean {
  const before = node.tally;
  if (same(before, tally)) return false;
  const climate = (): string => [before, tally].map((each) => each && climateOf(world, each.zone, each.pool)).join();
  const was = world.troubled.size > 0 ? climate() : undefined;
  if (before) addTally(world.sums, before, -1);
  if (tally) addTally(world.sums, tally, 1);
  node.tally = tally;
  return was !== undefined && was !== climate();
}

export function tallyOf(world: World, node: NodeEntry, now: number): Tally | undefined {
  const { deleting, starting, health, drain } = situationOf(world, node, now);
  if (deleting || starting || (health === 'degraded' && drain === 'done')) return undefined;
  const pool = node.claim?.facts.pool;
  return { zone: node.facts.zone, pool, notReady: health === 'notReady', unhealthy: health !== 'healthy' };
}

/** Finds the node's hold and steps its chart. Returns when either may next change by itself. */
export function decide(world: World, node: NodeEntry, now: number, log: Transition[]): number {
  const situation = situationOf(world, node, now);
  const claim = node.claim?.facts;
  const diedMidDrain = claim && now >= situation.deadline && deadlineAfterDeath(world, claim, now) !== undefined;
  node.overdue = deadlinePassed(situation) || diedMidDrain === true;
  node.hold = undefined;

  let freezes: number[] = [];
  if (claim && node.overdue) {
    const subject = caseOf(world, node, claim, now);
    noteOutage(world, node.facts.zone, claim.pool);
    node.hold = firstHold(subject);
    freezes = subject.rules.freezes.map((freeze) => freezeWindow(freeze, now).start);
  }
  situation.held = node.hold !== undefined;
  node.asks = asksForSlot(situation);
  node.state = advance(nodeChart, node.facts.name, node.state, situation, log);
  return nextOf(now, node.hold?.until, situation.keepUntil, ...freezes);
}
