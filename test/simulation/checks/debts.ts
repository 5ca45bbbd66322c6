/** What Deadwood still owes the cluster as it stands. Once the faults stop, this must come to nothing. */
import { conditionOf, isDeleting, isTainted, nameOf, OURS, poolOf, type World } from '../model/world.ts';
import { isMovable, isSpared } from './pods.ts';
import { ledgerOf } from './referee.ts';
import { deadlines, fleetHold, switchHold } from './rules.ts';
import { spanOf } from './span.ts';

export function debts({ store, clock }: World): string[] {
  const now = spanOf(store, clock.now() + 1, clock.now() + 1);
  const reasonOf = (claim: any) => conditionOf(claim, OURS)?.reason;
  // Such a node leaves the sums once it is kept, which the census does not follow, so it may tip a hold either way.
  const deadlocked = store
    .all('nodes')
    .filter(({ truth }) => truth.Deadlock)
    .map(nameOf);
  const stalls = Object.values<any>(ledgerOf(store.get('ledger', 'deadwood-ledger')).drains).filter(
    ({ stalled }) => stalled,
  );
  const owed = [];

  for (const claim of store.all('claims').filter((each) => !isDeleting(each))) {
    const [name, pool, reason] = [nameOf(claim), poolOf(claim), reasonOf(claim)];
    const node = store.get('nodes', name);
    const { replace, drain } = deadlines(now, claim);
    if (isTainted(node) && !node.truth.Deadlock) owed.push(`${name} keeps our taint`);
    if (Math.min(replace, drain) === Infinity) {
      if (reason) owed.push(`${name} keeps the condition ${reason}`);
    } else if (switchHold(now, claim) ?? fleetHold(now, claim)) {
      if (!reason || /Waiting|TimeoutExceeded/.test(reason)) owed.push(`${name} does not say what holds it`);
    } else {
      const hasPods = store.all('pods').some((pod) => pod.spec.nodeName === name && isMovable(pod));
      const behindStall = stalls.some((drain) => drain.pool === pool && deadlocked.includes(drain.claim));
      const excused =
        (/Outage|TooMany/.test(reason) && deadlocked.length > 0) ||
        (replace === Infinity && (reason === 'Stalled' ? hasPods : reason === 'ConcurrencyLimit' && behindStall));
      if (!excused) owed.push(`${name} is not repaired (${reason})`);
    }
  }

  const { mode } = store.get('reapPolicies', 'main')?.spec ?? {};
  for (const pod of mode === 'Enforce' ? store.all('pods') : []) {
    const nodeIsReady = store.get('nodes', pod.spec.nodeName).truth.readySince !== undefined;
    if (pod.truth.unreadySince && nodeIsReady && !isSpared(pod)) owed.push(`${nameOf(pod)} is not reaped`);
  }
  return owed;
}
