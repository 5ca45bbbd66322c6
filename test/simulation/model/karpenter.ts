/** Launches claims, and finalizes and replaces those that are deleted. */
import { stamp } from './clock.ts';
import { register, setReady } from './nodes.ts';
import { conditionOf, DEADLINE, isDeleting, nameOf, poolOf, withCondition, type World } from './world.ts';

const DAY = 86_400_000;

export function startKarpenter(world: World, badImage: boolean) {
  const { store, clock, random } = world;
  let launched = 0;

  function mark(name: string, type: string, status = 'True') {
    const claim = store.get('claims', name);
    if (claim) store.patch('claims', name, { status: withCondition(claim, { type, status }) });
  }

  function claimIn(pool: string, status: object) {
    const metadata = { name: `${pool}-${launched++}`, labels: { 'karpenter.sh/nodepool': pool } };
    const spec = random.chance(0.1) ? { terminationGracePeriod: '20s' } : {};
    return nameOf(store.create('claims', { kind: 'NodeClaim', metadata, spec, status }));
  }

  function launch(pool: string, zone: string) {
    const name = claimIn(pool, { conditions: [{ type: 'Initialized', status: 'Unknown' }] });
    clock.after(random.seconds(1, 4), () => {
      if (!store.get('claims', name)) return;
      register(world, name, zone);
      setReady(world, name, 'False');
      clock.after(random.between(0, 500), () =>
        store.patch('claims', name, { status: { providerID: `model://${name}` } }),
      );
      if (badImage && world.stormy) return;
      clock.after(random.seconds(2, 10), () => (setReady(world, name, 'True'), mark(name, 'Initialized')));
    });
  }

  /** A PodDisruptionBudget blocks some terminations until their deadline, and a few are stuck for the whole storm. */
  function finalize(name: string, blocker: string) {
    const deadline = Date.parse(store.get('claims', name).metadata.annotations?.[DEADLINE]);
    if (world.stormy && (blocker === 'stuck' || (blocker === 'budget' && !(deadline <= clock.now()))))
      return clock.after(5000, () => finalize(name, blocker));
    store.remove('nodes', name);
    store.remove('claims', name);
  }

  const finalizing = new Set<string>();
  store.listeners.claims.add(({ object: claim, deleted }) => {
    const name = nameOf(claim);
    if (deleted || !isDeleting(claim) || finalizing.has(name)) return;
    finalizing.add(name);
    clock.after(random.between(10, 2000), () => {
      store.patch('nodes', name, { metadata: { deletionTimestamp: stamp(clock.now()) } });
      if (conditionOf(claim, 'Initialized')) launch(poolOf(claim), random.pick(['a', 'b']));
      const blocker = random.pick(['', '', '', '', '', 'budget', 'budget', 'stuck']);
      clock.after(random.seconds(0, 12), () => finalize(name, blocker));
    });
  });

  return {
    mark,
    /** A node that has served for a day. */
    provide(pool: string, zone: string) {
      const status = {
        providerID: `model://${pool}-${launched}`,
        conditions: [{ type: 'Initialized', status: 'True' }],
      };
      register(world, claimIn(pool, status), zone, DAY);
    },
  };
}

export type Karpenter = ReturnType<typeof startKarpenter>;
