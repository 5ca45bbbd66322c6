/** Guarantee 5, for the brakes: once the cluster is at rest, a node may name one only if the count behind it is true. */
import { grantsIn, LEDGER } from '../model/ledger.ts';
import { conditionOf, isDeleting, isWreck, nameOf, poolOf, zoneOf, type World } from '../model/world.ts';
import { policyNow, poolOfNode, ruleFor } from './policies.ts';
import { amount, isOutage } from './rules.ts';

export const BRAKES = ['ClusterOutage', 'ZoneOutage', 'TooManyUnhealthy'];

/** `flapperIsDown` counts the lasting flapper as NotReady, which it is for a moment again and again. */
export function brakeStands(world: World, claim: any, brake: string, flapperIsDown = false) {
  const { store } = world;
  const grants = grantsIn(store.get('ledger', LEDGER));
  // One that has died is repaired for that, and counts again until it has been drained anew.
  const isKept = (node: any) =>
    node.truth.notReadySince === undefined &&
    grants.some(
      ({ claim, emptiedAt, keeps, isSuperseded }) => claim === nameOf(node) && emptiedAt && keeps && !isSuperseded,
    );
  const nodes = store.all('nodes').filter((node) => !isWreck(node) && !isDeleting(node) && !isKept(node));
  const isDead = (node: any) =>
    node.truth.notReadySince !== undefined || (flapperIsDown && nameOf(node) === world.flapper);
  const isDown = (some: any[]) => isOutage(some.filter(isDead).length, some.length);
  const isZoneDown = (node: any) => isDown(nodes.filter((other) => zoneOf(other) === zoneOf(node)));
  if (brake === 'ClusterOutage') return isDown(nodes);
  if (brake === 'ZoneOutage') return isZoneDown(store.get('nodes', nameOf(claim)));

  const policy = policyNow(world, poolOf(claim));
  const isStuck = (node: any) =>
    policy.initializationTimeout !== 'Never' &&
    conditionOf(store.get('claims', nameOf(node)), 'Initialized')?.status === 'Unknown';
  const hasCondition = ({ truth }) => ['GpuLost', 'Deadlock'].some((type) => truth[type] && ruleFor(policy, type));
  const pool = nodes.filter((node) => poolOfNode(nameOf(node)) === poolOf(claim) && !isZoneDown(node));
  const bad = pool.filter((node) => isDead(node) || isStuck(node) || hasCondition(node));
  return bad.length > amount(policy.limits.maxUnhealthy, pool.length);
}

/** Whether it stands while the lasting flapper is Ready, or whenever that is not. */
export const brakeRecurs = (world: World, claim: any, brake: string) =>
  brakeStands(world, claim, brake) || brakeStands(world, claim, brake, true);
