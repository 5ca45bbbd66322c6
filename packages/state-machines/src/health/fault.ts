/** What is wrong with a node. */
import { deadlineOf } from '../charts/node.ts';
import { NEVER } from '../duration.ts';
import { abridge } from '../clip.ts';
import { ladderOf } from '../ladder.ts';
import { TEXT_BOUNDS, type Repair } from '../ledger/ledger.ts';
import type { ConditionRule } from '../policy.ts';
import type { Fault } from '../world/findings.ts';
import { rulesFor, type MutableNode, type NodeEntry, type World } from '../world/world.ts';
import { READY, ruleKey, runClocks, symptomsOf, type Symptom } from './clock.ts';
import { flappingSince } from './flapping.ts';
import { timeoutFor } from './timeout.ts';

export const NOT_READY = 'NotReady';

const UNINITIALIZED = 'Initialized';

const faultKey = (key: string): string => abridge(key, TEXT_BOUNDS.fault);

export const conditionRules = (world: World, { target }: NodeEntry): ConditionRule[] =>
  target ? rulesFor(world, target.pool).conditions : [];

export const earliest = (faults: Fault[]): Fault | undefined =>
  faults.toSorted((a, b) => a.deadline - b.deadline || 0)[0];

export const withDeadline = (fault: Omit<Fault, 'deadline'>): Fault => ({
  ...fault,
  deadline: deadlineOf({ ...fault, timeout: fault.timeout.value }),
});

/** When the node last began to start: at its creation, or when Karpenter had rebooted it. */
function startOf(node: MutableNode, now: number): { at: number; rebooted: boolean } {
  const { reboot, initialized, initializedSince } = node.claim?.facts ?? {};
  if (reboot?.running) node.rebootedAt = NEVER;
  else if (node.rebootedAt === NEVER) node.rebootedAt = now;
  const rebootedAt = reboot?.running ? -Infinity : Math.max(reboot?.since ?? -Infinity, node.rebootedAt ?? -Infinity);
  // A claim's first Initialized condition is older than its Node, so a later one means that it was initialized before.
  const reset = initialized === false ? (initializedSince ?? -Infinity) : -Infinity;
  return { at: Math.max(node.facts.createdAt, reset, rebootedAt), rebooted: rebootedAt > -Infinity };
}

/** Runs the node's clocks, sets its startup grace, and gives every fault that it has. */
export function faultsOf(world: World, node: MutableNode, now: number): Fault[] {
  const symptoms = symptomsOf(node.facts, conditionRules(world, node));
  runClocks(world, node, symptoms, now);

  const claim = node.claim?.facts;
  const rules = node.target && rulesFor(world, node.target.pool);
  const source = `RepairPolicy ${rules?.policy?.name}`;
  const uninitialized = rules !== undefined && claim?.initialized === false;
  const start = startOf(node, now);
  // The hold Rebooting stands in for the grace, but not once the claim is deleted.
  const isHeld = claim?.reboot?.running === true && claim.deletedAt === undefined;
  const hasGrace = rules !== undefined && !isHeld && (uninitialized || start.rebooted || !claim);
  const graceEnd = hasGrace ? start.at + rules.startupGracePeriod : -Infinity;

  const faultOf = ({ key, trusted, rule }: Symptom): Fault => {
    const unclaimed = { value: NEVER, source: 'no NodeClaim' };
    return withDeadline({
      key: faultKey(key),
      trigger: rule ? 'condition' : trusted ? 'unreachable' : 'not_ready',
      what: rule ? `${rule.type}=${rule.status}` : NOT_READY,
      condition: rule ? node.facts.conditions.find(({ type }) => type === rule.type) : node.facts.ready,
      since: node.clocks?.get(key)?.start ?? now,
      timeout: rule ? { value: rule.timeout, source } : node.target ? timeoutFor(world, node.target) : unclaimed,
      notBefore: graceEnd,
      steps: ladderOf(rule ?? rules ?? {}),
    });
  };
  const faults = symptoms.filter(({ overruled }) => !overruled).map(faultOf);

  const since = flappingSince(node, rules?.flapping, now);
  if (rules?.flapping && since !== undefined) {
    const [timeout, steps] = [{ value: rules.flapping.timeout, source }, ladderOf(rules)];
    faults.push(
      withDeadline({ key: READY, trigger: 'flapping', what: 'flapping', since, timeout, notBefore: graceEnd, steps }),
    );
  }

  node.startingUntil = uninitialized ? graceEnd : -Infinity;
  if (uninitialized && rules.initializationTimeout !== NEVER) {
    const fault = withDeadline({
      key: UNINITIALIZED,
      trigger: 'uninitialized',
      what: 'not initialized',
      since: start.at,
      timeout: { value: rules.initializationTimeout, source },
      // This timeout is itself a limit on starting, so the startup grace does not stretch it.
      notBefore: -Infinity,
      steps: ladderOf(rules),
    });
    faults.push(fault);
    node.startingUntil = Math.min(graceEnd, fault.deadline);
  }
  return faults;
}

/** A repair's own fault under today's rules, whether the node shows it or not. Its timeout is Never if no rule has it. */
export function faultOfRepair(world: World, node: NodeEntry, { trigger, fault }: Repair): Fault | undefined {
  if (!fault || !node.target) return undefined;
  const rules = rulesFor(world, node.target.pool);
  const rule = rules.conditions.find((each) => faultKey(ruleKey(each)) === fault.key);
  const set =
    trigger === 'flapping'
      ? rules.flapping?.timeout
      : fault.key === UNINITIALIZED
        ? rules.initializationTimeout
        : rule?.timeout;
  const isNotReady = fault.key === READY && trigger !== 'flapping';
  return withDeadline({
    ...{ key: fault.key, what: fault.what, since: fault.since, trigger, notBefore: -Infinity },
    condition: isNotReady ? node.facts.ready : node.facts.conditions.find(({ type }) => type === rule?.type),
    timeout: isNotReady
      ? timeoutFor(world, node.target)
      : { value: set ?? NEVER, source: `RepairPolicy ${rules.policy?.name}` },
    steps: ladderOf(rule ?? rules),
  });
}
