/** Judges each write to a claim or the ledger as it lands. */
import type { Write } from '../model/replica.ts';
import { FIXED } from '../model/settings.ts';
import { conditionOf, DEADLINE, isDeleting, OURS, poolOf, type World } from '../model/world.ts';
import { isMovable } from './pods.ts';
import { CHECK_LASTS, ledgerOf, LONGEST_BLINDNESS, spansOf, STAMP_ERROR } from './referee.ts';
import { deadlines, fleetHold, slotLimit, switchHold } from './rules.ts';
import { spanOf } from './span.ts';

/** A notice is decided before a read and an Event, which time out after 10 s and 2 s. */
const NOTICE_DELAY = 12_000;
const isHealthy = ({ truth }) => (truth.notReadySince ?? truth.GpuLost ?? truth.Deadlock) === undefined;

export function repairChecks(world: World) {
  const { store, violate } = world;
  const repairs: { name: string; pool: string; at: number; young: boolean }[] = [];
  const stalled = new Set<string>();
  /** When each replica last said that an outage held each claim. */
  const outages = new Map<string, number>();
  const sinceStart = ({ sentAt }: Write) => spanOf(store, 0, sentAt);

  function checkHolds(write: Write, act: string) {
    const { live, watched } = spansOf(world, write);
    const { before: claim, sentAt, name } = write;
    const hold = switchHold(live, claim) ?? fleetHold(watched, claim);
    if (hold) violate(`${act} under ${hold}`, name);
    if (write.warned || sentAt - write.knownUpTo > LONGEST_BLINDNESS) violate(`${act} under StaleData`, name);
    const heldAt = outages.get(`${write.by.name} ${name}`);
    if (sentAt < heldAt - NOTICE_DELAY + FIXED.cooldown * 1000) violate(`${act} under CoolingDown`, name);
  }

  /** Whether the node stood empty for its keepFor, and has had no pod since. */
  function wasKept({ name, sentAt }: Write) {
    const kept = spanOf(store, sentAt - FIXED.keepFor * 1000, sentAt);
    return !kept
      .names('pods')
      .some((pod) => kept.ever('pods', pod, (each) => each.spec.nodeName === name && isMovable(each)));
  }

  function checkLimits(write: Write) {
    const { before: claim, sentAt, name } = write;
    const pool = poolOf(claim);
    const earlier = repairs.filter((repair) => repair.pool === pool);
    const inFlight = earlier.filter((repair) => store.get('claims', repair.name) && !stalled.has(repair.name));
    // A slot is not taken back when the limit falls, so the limit counts as it was when the slot was asked for.
    const grantedAt = ledgerOf(store.get('ledger', 'deadwood-ledger')).grants[claim.metadata.uid]?.at ?? sentAt;
    const limit = slotLimit(spanOf(store, grantedAt - LONGEST_BLINDNESS, sentAt), pool);
    if (inFlight.length >= limit) violate('over maxConcurrent', `${name} beside ${inFlight.map((each) => each.name)}`);

    const young = sentAt - store.get('nodes', name).truth.createdAt < 25 * 60_000;
    if (young && earlier.filter((repair) => repair.young && repair.at > sentAt - 240_000).length >= 3)
      violate('deleted under RepairLoop', name);
    repairs.push({ name, pool, at: sentAt, young });
  }

  function onDelete(write: Write) {
    const { before: claim, sentAt, name, liveRead } = write;
    const { live } = spansOf(world, write);
    world.note('repair', `${name} by ${write.by.name}`);
    if (!store.get('nodes', name)) return violate('deleted a claim with no node', name);
    if (conditionOf(claim, OURS)?.reason !== 'TimeoutExceeded') violate('deleted before the status write', name);
    if (!(liveRead?.at >= sentAt - CHECK_LASTS)) violate('deleted with no live check', name);
    else if (isHealthy(liveRead.node) && conditionOf(claim, 'Initialized').status === 'True')
      violate('deleted a healthy node', name);
    if (!live.ever('ledger', 'deadwood-ledger', (map) => ledgerOf(map).grants[claim.metadata.uid]))
      violate('deleted with no grant in the ledger', name);

    const { replace, drain } = deadlines(live, claim, write.by.streams.unwatched);
    if (sentAt + STAMP_ERROR < replace) {
      if (sentAt + STAMP_ERROR < drain + FIXED.keepFor * 1000) violate('deleted before its deadline', name);
      else if (!wasKept(write)) violate('deleted before it was drained and kept', name);
      else world.note('repair after a drain');
    }
    checkHolds(write, 'deleted');
    checkLimits(write);
  }

  function onDeadline(write: Write) {
    const { before: claim, body, sentAt, name } = write;
    const { live, watched } = spansOf(world, write);
    const [at, deletedAt] = [body.metadata.annotations[DEADLINE], claim.metadata.deletionTimestamp].map(Date.parse);
    const grace = parseInt(claim.spec?.terminationGracePeriod) * 1000;
    if (!isDeleting(claim)) violate('set a deadline before the deletion', name);
    if (at > Date.parse(claim.metadata.annotations?.[DEADLINE]) || at > deletedAt + grace)
      violate('put off a deadline', name);
    if (at < deletedAt + (grace || 30_000)) violate('set a deadline too early', name);
    if (watched.ever('ledger', 'deadwood-ledger', (map) => ledgerOf(map).grants[claim.metadata.uid]))
      return world.note('deadline after a repair');
    if (repairs.some((repair) => repair.name === name)) return;
    world.note('deadline after a death mid-drain', name);
    if (sentAt + STAMP_ERROR < deadlines(live, claim, write.by.streams.unwatched).dead)
      violate('forced before its deadline', name);
    checkHolds(write, 'forced');
  }

  function onNotice(write: Write) {
    const { before: claim, body, sentAt, name } = write;
    const others = (object: any) => JSON.stringify(object.status.conditions.filter(({ type }) => type !== OURS));
    const reason = conditionOf(body, OURS)?.reason;
    world.note(`notice ${reason ?? 'removed'}`, `${name} by ${write.by.name}`);
    if (others(body) !== others(claim)) violate("changed Karpenter's conditions", name);
    const node = claim.status.providerID.replace('model://', '');
    if (!sinceStart(write).ever('nodes', node, (each) => !isHealthy(each))) violate('wrote to a healthy claim', name);
    if (reason === 'Stalled' && isDeleting(claim)) stalled.add(name);
    if (/Outage|TooMany/.test(reason)) outages.set(`${write.by.name} ${name}`, sentAt);
  }

  function onLedger(write: Write) {
    if (write.before?.data['ledger.json'] === '{') violate('overwrote a corrupt ledger', write.by.name);
    const text = write.body.data['ledger.json'];
    world.say(`ledger by ${write.by.name} ${text}`);
    if (text.includes('"drains":{}')) return;
    const [before, after] = [write.before, write.body].map(ledgerOf);
    for (const [uid, { pool, claim, at }] of Object.entries<any>(after.drains)) {
      if (before.drains[uid]?.at === at) continue;
      const exists = (other: any) =>
        other.pool === pool && other.emptiedAt === undefined && store.get('claims', other.claim);
      const drains = Object.values<any>(after.drains).filter(exists);
      const grants = Object.values<any>(after.grants).filter((grant) => exists(grant) && !stalled.has(grant.claim));
      if (drains.some((drain) => drain.stalled !== undefined)) violate('began a drain after one stalled', claim);
      const holders = new Set([...drains, ...grants].map((holder) => holder.claim));
      if (holders.size > slotLimit(spansOf(world, write).watched, pool))
        violate('over maxConcurrent', `the drain of ${claim}`);
    }
  }

  return {
    mayLoop: () => repairs.filter(({ young }) => young).length >= 3,
    onWrite(write: Write) {
      if (write.kind === 'ledger') onLedger(write);
      if (write.kind !== 'claims') return;
      (write.method === 'DELETE' ? onDelete : write.body.status ? onNotice : onDeadline)(write);
    },
  };
}
