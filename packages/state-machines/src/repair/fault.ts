/** What is wrong with a node, and when its time is up. */
import { nextOf } from '../alarms.ts';
import { NEVER } from '../duration.ts';
import type { Trigger } from '../ledger.ts';
import type { ConditionRule } from '../policy.ts';
import { runClocks, symptomsOf, type Symptom } from './clock.ts';
import { timeoutFor, type Timeout } from './timeout.ts';
import { rulesFor, type NodeEntry, type World } from './world.ts';

export interface Fault {
  trigger: Trigger;
  /** For example `NotReady`, or `KernelDeadlock=True`. */
  what: string;
  since: number;
  timeout: Timeout;
  deadline: number;
  action: 'Replace' | 'Drain';
  keepFor: number;
}

export const conditionRules = (world: World, { claim }: NodeEntry): ConditionRule[] =>
  claim ? rulesFor(world, claim.facts.pool).conditions : [];

const earliest = (faults: Fault[]): Fault | undefined => faults.toSorted((a, b) => a.deadline - b.deadline || 0)[0];

/** Sets the node's fault and its startup grace. Returns when either may next change by itself. */
export function assess(world: World, node: NodeEntry, now: number): number {
  const symptoms = symptomsOf(node.facts, conditionRules(world, node));
  runClocks(world, node, symptoms, now);

  const claim = node.claim?.facts;
  const rules = claim && rulesFor(world, claim.pool);
  const source = `RepairPolicy ${rules?.policy?.name}`;
  const uninitialized = rules !== undefined && claim?.initialized === false;
  const graceEnd = uninitialized ? node.facts.createdAt + rules.startupGracePeriod : -Infinity;

  const faultOf = ({ key, trusted, rule }: Symptom): Fault => {
    const since = node.clocks?.get(key)?.start ?? now;
    const unclaimed = { value: NEVER, source: 'no NodeClaim' };
    const timeout = rule ? { value: rule.timeout, source } : claim ? timeoutFor(world, claim) : unclaimed;
    return {
      trigger: rule ? 'condition' : trusted ? 'unreachable' : 'not_ready',
      what: rule ? `${rule.type}=${rule.status}` : 'NotReady',
      since,
      timeout,
      deadline: Math.max(since + timeout.value, graceEnd),
      action: rule?.action ?? 'Replace',
      keepFor: rule?.keepFor ?? 0,
    };
  };
  let faults = symptoms.map(faultOf);

  node.startingUntil = graceEnd;
  if (uninitialized && rules.initializationTimeout !== NEVER) {
    // This timeout is itself a limit on starting, so the startup grace does not stretch it.
    const since = node.facts.createdAt;
    const deadline = since + rules.initializationTimeout;
    const timeout = { value: rules.initializationTimeout, source };
    const what = 'not initialized';
    faults.push({ trigger: 'uninitialized', what, since, timeout, deadline, action: 'Replace', keepFor: 0 });
    node.startingUntil = Math.min(graceEnd, deadline);
  }

  const drains = faults.filter(({ action }) => action === 'Drain');
  const replacements = faults.filter(({ action }) => action === 'Replace');
  node.drainable = drains.length > 0;
  node.drainableSince = node.drainable ? Math.min(...drains.map(({ since }) => since)) : undefined;
  if (claim?.deletedAt !== undefined) {
    // All that is left to do for a terminating node is to stop waiting for its pods once it is dead.
    faults = faults.filter(({ what }) => what === 'NotReady');
  } else if (symptoms.some(({ rule }) => !rule) || replacements.some(({ deadline }) => deadline <= now)) {
    // A dead node cannot be drained, and one that is due for replacement need not be.
    faults = replacements;
  }
  node.fault = earliest(faults);
  return nextOf(now, node.startingUntil, ...faults.map(({ deadline }) => deadline));
}
