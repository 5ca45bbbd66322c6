/** A deadline that nobody wrote does not cost a pod that still serves under a budget or do-not-disrupt. */
import { START } from '../model/clock.ts';
import { isProtected } from '../model/workloads.ts';
import { conditionOf, nameOf, STORM_LASTS, type World } from '../model/world.ts';
import { spanOf, type Span } from './span.ts';
import { LONGEST_BLINDNESS } from './tolerances.ts';
import { NO_LOSS } from './guarantees.ts';

const FORCED_OFF = 'a default deadline forced off a pod that still served';

const reports = (node: any) => conditionOf(node, 'Ready').status !== 'Unknown';
const servesOn = (node: string) => (pod: any) =>
  pod.spec.nodeName === node && isProtected(pod) && pod.truth.unreadySince === undefined;

/** A pod is given a minute to be Ready again. Its condition does not say whether it has ever been. */
const startsOn = (node: string, now: number) => (pod: any) =>
  pod.spec.nodeName === node && isProtected(pod) && now < pod.truth.createdAt + 60_000;

/** Whether a default deadline may have been in anyone's way. A pool whose policy is lost or invalid has the default. */
export const mayHaveServed = (world: World, span: Span, node: string) =>
  (!world.uses.forceAfter ||
    world.store.log.repairPolicies.some(({ deleted, object }) => deleted || object.spec.freezes[0]?.timeZone)) &&
  span.ever('nodes', node, reports) &&
  span
    .names('pods')
    .some((pod) => span.ever('pods', pod, servesOn(node)) || span.ever('pods', pod, startsOn(node, span.to)));

export function checkServingPods(world: World) {
  const { store, clock } = world;
  store.listeners.pods.add(({ object: pod, deleted }) => {
    if (deleted || pod.truth.forcedAt !== clock.now()) return;
    const node = pod.spec.nodeName;
    // A forceAfter that someone wrote stands, and so does the pool's own terminationGracePeriod.
    if (world.uses.forceAfter || store.get('claims', node).spec.terminationGracePeriod) return;
    // In the storm there may be no leader to take a deadline back, or one that cannot see.
    const span = spanOf(store, clock.now() - LONGEST_BLINDNESS, clock.now());
    if (span.from < START + STORM_LASTS) return;
    if (span.always('nodes', node, reports) && span.always('pods', nameOf(pod), servesOn(node)))
      world.violate(NO_LOSS, FORCED_OFF, `${nameOf(pod)} on ${node}`);
  });
}
