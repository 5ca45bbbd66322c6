/**
 * Kubelets and the node lifecycle controller. A node has the name of its claim. Its `truth` is what really happened,
 * whatever its timestamps say: the checks read it, and the controller knows nothing of it.
 */
import { stamp } from './clock.ts';
import { conditionOf, withCondition, type World } from './world.ts';

const TAINTS = { Unknown: 'node.kubernetes.io/unreachable', False: 'node.kubernetes.io/not-ready' };
const LEASE_EVERY = 10_000;

export function register({ store, clock, random }: World, name: string, zone: string, age = 0) {
  const [createdAt, skew] = [clock.now() - age, random.pick([0, 0, 0, 0, -3_600_000, -20_500, 20_500, 3_600_000])];
  store.create('nodes', {
    metadata: { name, creationTimestamp: stamp(createdAt), labels: { 'topology.kubernetes.io/zone': zone } },
    spec: { providerID: `model://${name}`, taints: [] },
    status: { conditions: [{ type: 'Ready', status: 'True', lastTransitionTime: stamp(createdAt + skew) }] },
    truth: { createdAt, skew, readySince: createdAt },
  });
}

function retaint({ store, clock }: World, name: string) {
  const node = store.get('nodes', name);
  if (!node) return;
  const wanted = TAINTS[conditionOf(node, 'Ready').status];
  const taints = node.spec.taints.filter(({ key }) => key === wanted || !key.startsWith('node.kubernetes.io/'));
  if (wanted && !taints.some(({ key }) => key === wanted))
    taints.push({ key: wanted, effect: 'NoSchedule', timeAdded: stamp(clock.now()) });
  store.patch('nodes', name, { spec: { taints } });
}

/** With `renewing`, the kubelet of an Unknown node goes on renewing its Lease. */
export function setReady(world: World, name: string, status: string, renewing = false) {
  const [node, now] = [world.store.get('nodes', name), world.clock.now()];
  if (!node || conditionOf(node, 'Ready').status === status) return;
  world.say(`${name} Ready=${status}${renewing ? ', renewing' : ''}, skew ${node.truth.skew}`);
  const lastTransitionTime = stamp(now + (status === 'Unknown' ? 0 : node.truth.skew));
  const clocks =
    status === 'True'
      ? { notReadySince: null, readySince: now }
      : { notReadySince: node.truth.notReadySince ?? now, readySince: null };
  const leftOver = node.spec.taints.find(({ key }) => key === TAINTS.False);
  const begins = status !== 'True' && node.truth.notReadySince === undefined;
  world.store.patch('nodes', name, {
    status: withCondition(node, { type: 'Ready', status, lastTransitionTime }),
    truth: {
      ...clocks,
      // A recovery too short for the control plane to notice leaves the taint of the spell before.
      oldTaintAt: begins ? (leftOver ? Date.parse(leftOver.timeAdded) : null) : undefined,
      silentSince: status === 'Unknown' && !renewing ? now - 40_000 : null,
      renewingSince: renewing ? now : null,
    },
  });
  world.clock.after(world.random.between(5, 1000), () => retaint(world, name));
}

/** A health agent reports. It rewrites its timestamp each time. */
export function report(world: World, name: string, type: string, faulty: boolean) {
  const [node, now] = [world.store.get('nodes', name), world.clock.now()];
  if (!node) return;
  world.say(`${name} ${type}=${faulty}, skew ${node.truth.skew}`);
  const condition = { type, status: faulty ? 'True' : 'False', lastTransitionTime: stamp(now + node.truth.skew) };
  const truth = { [type]: faulty ? (node.truth[type] ?? now) : null };
  world.store.patch('nodes', name, { status: withCondition(node, condition), truth });
}

export function leaseOf({ store, clock }: World, name: string) {
  const truth = store.get('nodes', name)?.truth;
  if (!truth) return undefined;
  const renewedAt = truth.silentSince ?? clock.now() - (clock.now() % LEASE_EVERY);
  return { metadata: { name }, spec: { renewTime: stamp(renewedAt + truth.skew), leaseDurationSeconds: 40 } };
}
