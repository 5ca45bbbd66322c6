/** Scenes about what a machine carries: local disks, and pods that still serve. */
import { approveLoss } from './local-volumes.ts';
import { deleteClaim, setReady } from './nodes.ts';
import { FIRST, NODES, OTHER, type Stage } from './stage.ts';
import { protectUntil, startWorkloads } from './workloads.ts';
import { conditionOf, isDeleting, OURS, type World } from './world.ts';

/** The nodes of the three brokers, and the node of the volumes that only look local. */
export const BROKER_NODES = [FIRST, OTHER, NODES[4]];
export const LOOK_ALIKE_NODE = NODES[5];

export function localDataScenes(world: World, { at, kill, edit, once, stall }: Stage) {
  const onceHeld = (act: () => unknown) =>
    once('claims', (claim) => conditionOf(claim, OURS)?.reason === 'LocalData', act);
  function set(localData: World['uses']['localData']) {
    world.uses.localData = localData;
    edit({ localData });
  }
  function approvedDeath(claims: 'Keep' | 'Delete') {
    set({ claims });
    kill(FIRST);
    onceHeld(() => at(20, () => approveLoss(world, FIRST)));
  }

  return {
    'two brokers die': () => (kill(FIRST), kill(OTHER, 130)),
    'two brokers die under WhenDegraded': () => (set({ approval: 'WhenDegraded' }), kill(FIRST), kill(OTHER, 70)),
    "another broker's node fails behind a stalled watch"() {
      set({ approval: 'WhenDegraded' });
      kill(FIRST);
      at(11, () => stall('nodes', 100));
      at(12, () => setReady(world, OTHER, 'False'));
    },
    "another broker's claim is deleted behind a stalled watch"() {
      set({ approval: 'WhenDegraded' });
      kill(FIRST);
      at(11, () => stall('claims', 100));
      at(12, () => ((world.karpenterBackAt = world.clock.now() + 100_000), deleteClaim(world, OTHER)));
    },
    'a broker dies under Never': () => (set({ approval: 'Never' }), kill(FIRST)),
    'a broker dies, with an approval left over'() {
      kill(FIRST);
      onceHeld(() => approveLoss(world, FIRST, `${FIRST}-earlier`));
    },
    'a broker dies, and its claims are kept': () => approvedDeath('Keep'),
    'a broker dies, and its claims are deleted': () => approvedDeath('Delete'),
    'a node dies whose volumes only look local': () => (set({ claims: 'Delete' }), kill(LOOK_ALIKE_NODE)),
    'a node dies whose volumes only look local, under Never'() {
      set({ approval: 'Never', claims: 'Delete' });
      kill(LOOK_ALIKE_NODE);
    },
  };
}

export function servingScenes(world: World, { at, kill, edit, once, climb }: Stage) {
  /** The pod may not be moved until long after the default deadline. */
  function serve(workload: string, forceAfter: string | null = null) {
    world.uses.forceAfter = forceAfter !== null;
    edit({ forceAfter });
    world.store.patch('claims', FIRST, { spec: { terminationGracePeriod: null } });
    protectUntil(world, world.clock.now() + 20 * 60_000);
    startWorkloads(world, [workload], FIRST);
  }
  const turnNotReady = () => at(25, () => setReady(world, FIRST, 'False'));

  return {
    'database on a NotReady node': () => (serve('budgeted'), turnNotReady()),
    'do-not-disrupt pod on a NotReady node': () => (serve('protected'), turnNotReady()),
    'database on a NotReady node, with forceAfter written': () => (serve('budgeted', '30s'), turnNotReady()),
    'drain behind a budget': () => (serve('budgeted'), climb([{ action: 'Drain' }, { action: 'Replace' }], 'fails')),
    'database on a silent node': () => (serve('budgeted'), kill(FIRST, 25)),
    'database on a node that recovers after its deletion'() {
      serve('budgeted');
      kill(FIRST, 25);
      once('claims', isDeleting, () => at(15, () => setReady(world, FIRST, 'True')));
    },
  };
}
