/**
 * Guarantees 1 and 2, for ladders: a step begins only for a fault that is due, after the steps before it, and with the
 * approval that is owed. Cures and approvals are judged by the objects and annotations that really were.
 */
import { cureOfJob, nodeOfJob, repairOfJob } from '../model/ladders.ts';
import { grantsIn, LEDGER, ledgerOf, type Entry } from '../model/ledger.ts';
import type { Write } from '../model/replica.ts';
import { CURE, FIXED } from '../model/settings.ts';
import {
  conditionOf,
  isMetal,
  isExempt,
  nameOf,
  OURS,
  PLACEHOLDER,
  poolOf,
  standInClaim,
  type World,
} from '../model/world.ts';
import { brakeRecurs, BRAKES, brakeStands } from './brakes.ts';
import { hasFlapped } from './flapping.ts';
import { awaitsLossApproval } from './local-data.ts';
import { isMovable } from './pods.ts';
import { gpuLadder, notReadyLadder, policiesOf, policyNow, poolOfNode } from './policies.ts';
import { deadlines, holdAgainst, looksSilent, switchHold } from './rules.ts';
import { spanOf } from './span.ts';
import { LONGEST_BLINDNESS, spansOf, STAMP_ERROR } from './tolerances.ts';
import { NO_BLIP, NO_BYPASS, guaranteeOf } from './guarantees.ts';

const cureOf = ({ action, cronJob }: any) => (action === 'Remediate' ? 'fence' : cronJob);
const asksForApproval = (steps: any[]) => steps.some(({ action }) => action === 'Approve');
const answerOn = (object: any): string | undefined => object?.metadata.annotations?.['deadwood.dev/approved'];
const entryOf = ({ store }: World, node: string) =>
  ledgerOf(store.get('ledger', LEDGER)).entries.find(({ claim }) => claim === node);

function wasApproved({ store }: World, node: string, repair: string) {
  const isIt = ({ object }) => nameOf(object) === node && answerOn(object)?.replace(/\/\d+$/, '') === repair;
  return repair !== undefined && (store.log.nodes.some(isIt) || store.log.claims.some(isIt));
}

export const wasCured = ({ store }: World, node: string) =>
  [...store.log.jobs, ...store.log.remediations].some(({ object }) => nodeOfJob(object) === node);

/** Whether a person has said that its cure did not work, which lets the next step run with no fault due. */
export function wasConfirmed(world: World, node: string) {
  const isUnclear = ({ object }) =>
    nameOf(object) === node && (isExempt(object) || conditionOf(object, OURS)?.reason === 'Unconfirmed');
  const { nodes, claims } = world.store.log;
  return (
    wasCured(world, node) &&
    wasApproved(world, node, entryOf(world, node)?.record) &&
    (nodes.some(isUnclear) || claims.some(isUnclear))
  );
}

export const isUnconfirmedNode = (world: World, node: string) =>
  wasCured(world, node) && entryOf(world, node)?.asks === true;

/** A NotReady node reports no conditions, so a repair for one stays open. Its claim must then call a person. */
export function callsWhileNotReady(world: World, claim: any) {
  const reason = conditionOf(claim, OURS)?.reason;
  if (!BRAKES.includes(reason)) return reason === 'Stalled' || reason === 'AwaitingApproval';
  return entryOf(world, nameOf(claim)) !== undefined && brakeRecurs(world, claim, reason);
}

export function ladderChecks(world: World) {
  const { store, clock, violate } = world;
  const runs: {
    node: string;
    cure: string;
    repair: string;
    name: string;
    fault: string;
    at: number;
    sequence: number;
  }[] = [];
  /** A restore erases both the Job and the ledger's word of it. */
  const runsOn = (node: string) => runs.filter((run) => run.node === node && run.sequence >= store.restoredAt);
  /** By node: when it last began to wait for the approval of a repair for GpuLost. */
  const requests = new Map<string, { at: number; sequence: number; since: number; repair: string }>();
  store.listeners.claims.add(({ object: claim }) => {
    const { reason, message } = conditionOf(claim, OURS) ?? {};
    const since = store.get('nodes', nameOf(claim))?.truth.GpuLost;
    if (reason === 'AwaitingApproval' && message.includes('has been GpuLost') && since && !requests.has(nameOf(claim)))
      requests.set(nameOf(claim), {
        at: clock.now(),
        sequence: store.sequence,
        since,
        repair: /Repair (\S+) waits/.exec(message)[1],
      });
  });

  /** Whether a Drain or a Launch has had its result, or its time where the ladder then goes on. */
  function hasHadItsTurn({ action, onTimeout }: any, node: string, now: number, isForNotReady: boolean) {
    const all = spanOf(store, 0, now);
    if (isForNotReady && all.ever('nodes', node, looksSilent)) return true;
    const grants = all.versions('ledger', LEDGER).flatMap(grantsIn);
    const began = grants.find((grant) => grant.claim === node && grant.action === action.toLowerCase())?.at;
    if (began === undefined) return false;
    const goesOn = onTimeout === 'Continue' || (isForNotReady && action === 'Drain');
    if (goesOn && now + STAMP_ERROR >= began + FIXED[action.toLowerCase()] * 1000) return true;
    const since = spanOf(store, began, now);
    const mustMove = (pod: any) => pod.spec.nodeName === node && isMovable(pod);
    const stayed = since.names('pods').filter((pod) => since.always('pods', pod, mustMove));
    if (action === 'Drain') return stayed.length === 0;
    const holdsRoomFor =
      (pod: string) =>
      ({ object }) =>
        object.spec.nodeName && Object.values(object.metadata.annotations ?? {}).includes(`shop/${pod}`);
    return stayed.every((pod) => pod.startsWith('unowned') || store.log.pods.some(holdsRoomFor(pod)));
  }

  /** Why no ladder of a fault that is due allows this step. Undefined if one does. */
  function objection(write: Write, claim: any, repair: string, isIt: (step: any) => boolean) {
    const { live, watched } = spansOf(world, write);
    const node = nameOf(claim);
    const { plain, ladder } = deadlines(live, claim, write.by.streams.unwatched);
    const isDue = (deadline: number) => deadline <= write.sentAt + STAMP_ERROR || wasConfirmed(world, node);
    const policies = policiesOf(live, poolOf(claim));
    const ladders = [
      ...(isDue(ladder) ? policies.map((spec) => ({ steps: gpuLadder(spec), isForNotReady: false })) : []),
      ...(isDue(plain) || hasFlapped(world, node, watched)
        ? policies.map((spec) => ({ steps: notReadyLadder(spec), isForNotReady: true }))
        : []),
    ];
    const objections = ladders.map(({ steps, isForNotReady }) => {
      if (!steps.some(isIt)) return 'by a ladder that has no such step';
      for (const step of steps.slice(0, steps.findIndex(isIt))) {
        if (step.action === 'Approve') {
          if (!wasApproved(world, node, repair)) return 'without its approval';
        } else if (cureOf(step)) {
          if (!runs.some((run) => run.node === node && run.cure === cureOf(step))) return 'without the steps before it';
        } else if (!hasHadItsTurn(step, node, write.sentAt, isForNotReady))
          return `before its ${step.action} had ended`;
      }
    });
    return objections.every(Boolean) ? (objections[0] ?? 'before its deadline') : undefined;
  }

  function hasItsTime({ name, cure, at }: (typeof runs)[number], now: number) {
    const isFence = cure === 'fence';
    // A Job that a restore erased had the same name.
    const end = store.log[isFence ? 'remediations' : 'jobs'].find(
      (job) => job.at >= at && nameOf(job.object) === name && job.object.status?.conditions,
    );
    const wait = conditionOf(end?.object, 'Complete') ? CURE.wait * 1000 : 0;
    const timeout = (isFence ? CURE.fenceTimeout : CURE.timeout) * 1000;
    return now + STAMP_ERROR < (end ? end.at + wait : at + timeout);
  }

  function onCure(write: Write) {
    const { body: job, sentAt } = write;
    const node = nodeOfJob(job);
    const cure = cureOfJob(job);
    const repair = repairOfJob(job);
    const { live, watched } = spansOf(world, write);
    const claim = live.versions('claims', node).find(Boolean) ?? standInClaim(node);
    const earlier = runsOn(node);
    const last = earlier.at(-1);
    const hadRecovered = (map: any) =>
      ledgerOf(map).entries.some(({ record, outcome }) => record === last.repair && outcome === 'Recovered');
    const faultOf = (name: string) =>
      sinceStart
        .versions('ledger', LEDGER)
        .flatMap((map) => ledgerOf(map).entries)
        .findLast(({ record }) => record === name)?.fault;
    const sinceStart = spanOf(store, 0, sentAt);
    world.note(cure === 'fence' ? 'remediation' : 'Job', `${cure} of ${node} for ${repair} by ${write.by.name}`);
    if (poolOfNode(node) === 'metal') world.note('cure of a node without a claim');

    if (earlier.some((run) => run.repair === repair && run.cure === cure))
      violate(NO_BLIP, 'one repair ran a cure twice', node);
    if (last?.cure === cure && sinceStart.ever('ledger', LEDGER, hadRecovered) && last.fault === faultOf(repair))
      violate(NO_BLIP, 'ran a cure again that had only seemed to mend', node);
    if (earlier.some((run) => hasItsTime(run, sentAt)))
      violate(NO_BLIP, 'started a step while a cure had its time', node);
    const hold = switchHold(live, claim) ?? holdAgainst(watched, claim, sinceStart);
    if (hold) violate(NO_BYPASS, `started a step under ${hold}`, node);
    const why = objection(write, claim, repair, (step) => cureOf(step) === cure);
    if (why) violate(guaranteeOf(why), `started a step ${why}`, node);
    runs.push({ node, cure, repair, name: nameOf(job), fault: faultOf(repair), at: sentAt, sequence: store.sequence });
  }

  /** An approval that was asked for stays owed while its fault stands, whatever the node is then deleted for. */
  function owesApproval(node: string, repair: string) {
    const request = requests.get(node);
    if (!request || request.sequence < store.restoredAt || store.get('nodes', node)?.truth.GpuLost !== request.since)
      return false;
    const since = spanOf(store, request.at - LONGEST_BLINDNESS, clock.now());
    const isEditedAway = ['main', poolOfNode(node)].some((policy) =>
      since.versions('repairPolicies', policy).some((version, index, all) => {
        const before = all[index - 1];
        return (
          before && version && asksForApproval(gpuLadder(before.spec)) && !asksForApproval(gpuLadder(version.spec))
        );
      }),
    );
    return !isEditedAway && ![request.repair, repair].some((each) => wasApproved(world, node, each));
  }

  function onDelete(write: Write) {
    const { before: claim, name, sentAt } = write;
    const { record } = entryOf(world, name) ?? {};
    if (runsOn(name).some((run) => hasItsTime(run, sentAt)))
      violate(NO_BLIP, 'deleted while a cure had its time', name);
    if (owesApproval(name, record)) violate(NO_BYPASS, 'deleted without its approval', `${name}, which was owed`);
    // What follows a drain with keepFor is judged with the deletion.
    if (deadlines(spansOf(world, write).live, claim).kept <= sentAt + STAMP_ERROR) return;
    const why = objection(write, claim, record, ({ action }) => action === 'Replace');
    if (why) violate(guaranteeOf(why), `deleted ${why}`, name);
    else if (runsOn(name).some(({ repair }) => repair === record)) world.note('repair after a cure', name);
  }

  return (write: Write) => {
    const { kind, method } = write;
    if ((kind === 'jobs' || kind === 'remediations') && method === 'POST') onCure(write);
    if (kind === 'claims' && method === 'DELETE' && world.uses.ladder) onDelete(write);
  };
}

/** The objects of steps whose repair is over. A Job that has ended may stay for its logs, if it is set to expire. */
export function leftBehind({ store }: World): string[] {
  const { entries } = ledgerOf(store.get('ledger', LEDGER));
  const isInUse = (object: any) => entries.some(({ record, outcome }) => record === repairOfJob(object) && !outcome);
  return [
    ...store.all('jobs').filter((job) => !(job.status && job.spec.ttlSecondsAfterFinished)),
    ...store.all('remediations'),
    ...store.all('pods').filter(({ truth }) => truth.workload === PLACEHOLDER),
  ].flatMap((object) => (isInUse(object) ? [] : nameOf(object)));
}

/** Guarantees 4 and 5: whether its claim calls a person, and for something that is really so. */
export function waitsForPerson(world: World, claim: any) {
  const { store } = world;
  const name = nameOf(claim);
  const node = store.get('nodes', name);
  const reason = conditionOf(claim, OURS)?.reason;
  const pods = store.all('pods');
  if (reason === 'LocalData') return awaitsLossApproval(world, claim);
  if (reason === 'Exhausted') return canRunOut(world, name);
  if (reason === 'Stalled')
    return node.truth.notReadySince !== undefined || pods.some((pod) => pod.spec.nodeName === name && isMovable(pod));
  // A placeholder on a node that is faulty itself, or never initializes, is no room.
  const isRoom = (on: string) =>
    isMetal(on ?? '')
      ? !conditionOf(store.get('nodes', on), OURS)
      : conditionOf(store.get('claims', on), 'Initialized')?.status === 'True' &&
        !conditionOf(store.get('claims', on), OURS);
  if (reason === 'NoCapacity')
    return pods.some(({ truth, spec }) => truth.workload === PLACEHOLDER && !isRoom(spec.nodeName));
  const { token } = entryOf(world, name) ?? {};
  if (token === undefined || [claim, node].some((each) => answerOn(each) === token)) return false;
  if (reason === 'Unconfirmed') return wasCured(world, name);
  const mayBeOwed = store.log.repairPolicies.some(({ deleted }) => deleted);
  return (
    reason === 'AwaitingApproval' &&
    (mayBeOwed || hasApproval(policyNow(world, poolOf(claim))) || isOwedByCancelledRepair(world, claim))
  );
}

const hasApproval = (policy: any) => [gpuLadder(policy), notReadyLadder(policy)].some(asksForApproval);

/** An approval that outlives its repair belongs to no rule, so a later edit does not lift it. */
function isOwedByCancelledRepair({ store }: World, claim: any) {
  const isCancelled = ({ uid, outcome }: Entry) => uid === claim.metadata.uid && outcome === 'Cancelled';
  return store.log.ledger.some(
    ({ object, at }) =>
      ledgerOf(object).entries.some(isCancelled) && policiesOf(spanOf(store, 0, at), poolOf(claim)).some(hasApproval),
  );
}

/** Whether the node has been under a ladder with no Replace. */
export const canRunOut = ({ store, clock }: World, node: string) =>
  policiesOf(spanOf(store, 0, clock.now()), poolOfNode(node)).some(
    (spec) => gpuLadder(spec).at(-1).action !== 'Replace',
  );

/** A person's word that a cure failed stands though the node looks well, so it waits for a brake like any other. */
export function isConfirmedAndBraked(world: World, claim: any) {
  const reason = conditionOf(claim, OURS)?.reason;
  return BRAKES.includes(reason) && wasConfirmed(world, nameOf(claim)) && brakeStands(world, claim, reason);
}
