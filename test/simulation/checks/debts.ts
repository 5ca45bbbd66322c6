/** What Deadwood still owes the cluster as it stands. Once the faults stop, this must come to nothing. */
import { grantsIn, isCorrupt, LEDGER, ledgerOf } from '../model/ledger.ts';
import {
  conditionOf,
  isDeleting,
  isExempt,
  isMetal,
  isTainted,
  METAL,
  nameOf,
  OURS,
  PLACEHOLDER,
  poolOf,
  standInClaim,
  type World,
} from '../model/world.ts';
import { brakeRecurs, BRAKES, brakeStands } from './brakes.ts';
import {
  canRunOut,
  isConfirmedAndBraked,
  isUnconfirmedNode,
  callsWhileNotReady,
  waitsForPerson,
  wasConfirmed,
  wasCured,
} from './ladders.ts';
import { gpuLadder, notReadyLadder, policyNow, poolOfNode } from './policies.ts';
import { isSpared } from './pods.ts';
import { deadlines, fleetHold, hasUnreadableTimeout, isPaused, switchHold } from './rules.ts';
import { spanOf, type Span } from './span.ts';

const needsKubelet = ({ action }) => action === 'Drain' || action === 'Launch';

/** A node without a claim has no condition to name its hold. If it is due, it must have run out of steps or be held. */
function isNeglected(world: World, now: Span, name: string) {
  const claim = standInClaim(name);
  const { entries, grants, remembered } = ledgerOf(world.store.get('ledger', LEDGER));
  if (deadlines(now, claim).replace === Infinity || switchHold(now, claim)) return false;
  if (BRAKES.some((brake) => brakeRecurs(world, claim, brake))) return false;
  if (grants.some(({ stalled, pool }) => stalled && pool === `policy/${METAL}`)) return false;
  const entry = entries.find((each) => each.claim === name);
  const wasKnownAs = ({ object }) => nameOf(object) === name && remembered.includes(object.metadata.uid);
  // A drain waits for the kubelet of a node that no timeout covers.
  const { dead } = deadlines(now, claim);
  if (dead === Infinity && world.store.get('nodes', name).truth.notReadySince) return false;
  return entry ? !entry.asks : !world.store.log.nodes.some(wasKnownAs);
}

export function debts(world: World): string[] {
  const { store, clock, refused, flapper } = world;
  const now = spanOf(store, clock.now() + 1, clock.now() + 1);
  const reasonOf = (claim: any) => conditionOf(claim, OURS)?.reason;
  const isSick = (node: any) => node.truth.notReadySince ?? node.truth.GpuLost ?? node.truth.Deadlock ?? isExempt(node);
  const isLedgerCorrupt = isCorrupt(store.get('ledger', LEDGER));
  const stalls = grantsIn(store.get('ledger', LEDGER)).filter(({ stalled }) => stalled);
  // The lasting flapper trips a brake again and again. Each time the drain's clock starts anew, and it takes its slot back.
  const isDrainingAnew = (claim: any) =>
    reasonOf(claim) === 'Draining' &&
    BRAKES.some((it) => brakeRecurs(world, claim, it) && !brakeStands(world, claim, it));
  // A brake can count a node until it is gone, so nothing is settled before that.
  const owed = store
    .all('claims')
    .filter(isDeleting)
    .map((claim) => `${nameOf(claim)} is still being removed`);

  for (const claim of store.all('claims').filter((each) => !isDeleting(each))) {
    const name = nameOf(claim);
    const pool = poolOf(claim);
    const reason = reasonOf(claim);
    const node = store.get('nodes', name);
    // A claim whose status is refused can be told nothing, and the flapper is never at rest.
    if (refused.get(name) === 'status' || name === flapper || isConfirmedAndBraked(world, claim)) continue;
    // A duplicate shares the fate of the node that it names, also where that node's own claim can be told nothing.
    const original = store.get('claims', claim.status.providerID?.replace('model://', ''));
    if (!node && reason && (reasonOf(original) || (original && refused.get(nameOf(original)) === 'status'))) continue;
    const { replace, drain, dead, stuck, ladder } = deadlines(now, claim);
    const ladders = [gpuLadder, notReadyLadder].map((of) => of(policyNow(world, pool)));
    // A person has said that its cure did not work, so it is due whatever its condition says.
    const isConfirmed = node && isSick(node) && wasConfirmed(world, name);
    // So is one that has run out of steps, though its reason is an exempt one by now.
    const isUnmended = reason && node && isExempt(node) && canRunOut(world, name) && wasCured(world, name);
    if (Math.min(replace, drain) === Infinity && !isConfirmed && !isUnmended) {
      // A repair cannot end until a person has mended the ledger.
      const cannotEnd = isLedgerCorrupt && reason === 'StaleData' && node && (isSick(node) || wasCured(world, name));
      const isUnconfirmed =
        node && isSick(node) && (isUnconfirmedNode(world, name) || (reason === 'Exhausted' && canRunOut(world, name)));
      const standsStill =
        (reason === 'InvalidConfiguration' && hasUnreadableTimeout(world, pool)) ||
        (node?.truth.notReadySince && callsWhileNotReady(world, claim));
      if (reason && !cannotEnd && !isUnconfirmed && !standsStill) owed.push(`${name} keeps the condition ${reason}`);
    } else if (
      Math.min(dead, stuck, ladder, drain) === Infinity &&
      BRAKES.some((brake) => brakeRecurs(world, claim, brake))
    ) {
      // Only flapping could make it due, and time in an outage does not count towards that.
      continue;
    } else if (dead === Infinity && node.truth.notReadySince && !reason && ladders.flat().some(needsKubelet)) {
      // No repair begins with a step that needs the kubelet of a NotReady node, and no timeout covers NotReady here.
      continue;
    } else if (switchHold(now, claim) ?? fleetHold(now, claim)) {
      if (!reason || /Waiting|TimeoutExceeded/.test(reason)) owed.push(`${name} does not say what holds it`);
    } else {
      const isTrue =
        waitsForPerson(world, claim) ||
        (reason === 'InvalidConfiguration' && hasUnreadableTimeout(world, pool)) ||
        (reason === 'Refused' && refused.has(name)) ||
        (BRAKES.includes(reason) && brakeStands(world, claim, reason)) ||
        isDrainingAnew(claim) ||
        (reason === 'ConcurrencyLimit' &&
          store.all('claims').some((other) => poolOf(other) === pool && isDrainingAnew(other))) ||
        (reason === 'ConcurrencyLimit' && stalls.some((stall) => stall.pool === pool && stall.claim !== name));
      if (!isTrue) owed.push(`${name} is not repaired (${reason})`);
    }
  }

  for (const node of store.all('nodes')) {
    const name = nameOf(node);
    if (
      (isTainted(node) || node.spec.unschedulable) &&
      !isSick(node) &&
      name !== flapper &&
      !isConfirmedAndBraked(world, store.get('claims', name)) &&
      !isLedgerCorrupt &&
      !hasUnreadableTimeout(world, poolOfNode(name))
    )
      owed.push(`${name} keeps our taint or cordon`);
    if (isMetal(name) && isNeglected(world, now, name)) owed.push(`${name} is neither repaired nor held`);
  }

  const { mode } = store.get('reapPolicies', 'main')?.spec ?? {};
  const mayReap = mode === 'Enforce' && !isLedgerCorrupt;
  for (const pod of mayReap ? store.all('pods') : []) {
    if (!pod.spec.nodeName || pod.spec.nodeName === flapper || isPaused(now, pod.spec.nodeName.split('-')[0])) continue;
    const nodeIsReady = store.get('nodes', pod.spec.nodeName).truth.readySince !== undefined;
    // A placeholder has do-not-disrupt too.
    const isProtected = isSpared(pod) || pod.truth.workload === PLACEHOLDER;
    if (pod.truth.unreadySince && nodeIsReady && !isProtected) owed.push(`${nameOf(pod)} is not reaped`);
  }
  return owed;
}
