// Scenes that the real controller must bring to the right end, with every check of the simulation watching.
import { describe, expect, it } from 'vitest';
import { POLICY_STATES, STRIPPINGS } from './model/release-scenes.ts';
import type { Scene } from './model/scenes.ts';
import { CANARY } from './model/settings.ts';
import { FIRST, OTHER } from './model/stage.ts';
import { conditionOf, DEADLINE, isDeleting, OURS, type World } from './model/world.ts';
import { runSeed } from './seed.ts';

/** A seed chooses only the timing and the clocks of a scene. */
const SEEDS = [1, 2, 3];

async function play(scene: Scene) {
  const worlds: World[] = [];
  for (const seed of SEEDS) {
    const world = await runSeed(seed, true, scene);
    expect(world.violations, world.trace.join('\n')).toEqual([]);
    worlds.push(world);
  }
  return worlds;
}

/** Plays the scene, and expects each of these to happen just so often in every run. */
async function expectCounts(scene: Scene, counts: Record<string, number>) {
  const worlds = await play(scene);
  for (const { tally, trace } of worlds) {
    const found = Object.fromEntries(Object.keys(counts).map((what) => [what, tally[what] ?? 0]));
    expect(found, trace.join('\n')).toEqual(counts);
  }
  return worlds;
}

const reasonOf = ({ store }: World, claim: string) => conditionOf(store.get('claims', claim), OURS)?.reason;

describe.each(STRIPPINGS)("a person strips Karpenter's finalizer %s", (moment) => {
  const [inForce, absent, removed] = POLICY_STATES.map(
    (policy) => `finalizer stripped ${moment}, with the policy ${policy}` as const,
  );

  it('is refused under the policy, and the volume is released when the instance is gone', async () => {
    await expectCounts(inForce, { 'strip refused': 1, release: 1 });
  });

  it('finds no finalizer of ours where the policy is absent', async () => {
    const worlds = await expectCounts(absent, { 'strip allowed': 1, 'finalizer on': 0, release: 0 });
    for (const { tally } of worlds) expect(tally['event ReleaseUnavailable']).toBeGreaterThan(0);
  });

  it('causes no release if the policy was removed meanwhile', async () => {
    await expectCounts(removed, { 'strip allowed': 1, 'finalizer on': 1, release: 0 });
  });
});

describe('Karpenter lets go of a silent Node', () => {
  it.each<[Scene, string]>([
    ['instance gone before the drain', 'let go at once of an instance that is gone'],
    ['instance gone in mid-drain', 'let go in mid-drain of an instance that is gone'],
    ['status write that conflicts with ours', 'let go after a conflict'],
  ])('%s: the volume is released', async (scene, way) => {
    await expectCounts(scene, { [way]: 1, release: 1 });
  });

  it.each<[Scene, number]>([
    ['false "not found" in a zone that is cut off', 1],
    ['false "not found" for a whole zone, and a restart', 3],
    ['false "not found" before the outage shows', 1],
  ])('%s: nothing is released', async (scene, instances) => {
    await expectCounts(scene, { 'let go at once of an instance that still runs': instances, release: 0 });
  });

  it('is not blocked for ever by a policy that refuses it', async () => {
    const worlds = await expectCounts('Karpenter that the policy refuses', { 'finalizer off': 1, release: 0 });
    for (const { store, tally } of worlds) {
      expect(store.get('claims', FIRST)).toBeUndefined();
      expect(tally['event ReleaseAbandoned']).toBeGreaterThan(0);
    }
  });
});

it('spares a node that recovers during a slow live check, once any read has shown it Ready', async () => {
  const worlds = await play('recovery during a slow live check');
  // The storage probe has its own rhythm, and can miss the check.
  const read = worlds.filter(({ tally }) => tally['read as Ready during the check']);
  expect(read.length).toBeGreaterThan(0);
  for (const { tally } of read) expect(tally.repair).toBeUndefined();
});

it("gives its whole timeout to a node that has only its own clock's word for when it failed", async () => {
  await expectCounts('clock that is behind, with no taint', { repair: 1 });
});

describe('local data', () => {
  it('holds both nodes when two brokers die', async () => {
    for (const world of await expectCounts('two brokers die', { repair: 0 }))
      expect([reasonOf(world, FIRST), reasonOf(world, OTHER)]).toEqual(['LocalData', 'LocalData']);
  });

  it('takes no approval of an earlier repair', async () => {
    for (const world of await expectCounts('a broker dies, with an approval left over', { repair: 0 }))
      expect(reasonOf(world, FIRST)).toBe('LocalData');
  });

  it('loses one member at a time under WhenDegraded', async () => {
    for (const { trace } of await play('two brokers die under WhenDegraded')) {
      expect(trace.join('\n')).toContain(`local data lost under WhenDegraded ${FIRST}`);
      expect(trace.join('\n')).toContain(`notice LocalData ${OTHER}`);
    }
  });

  it('asks nobody under Never', async () => {
    await expectCounts('a broker dies under Never', { 'notice LocalData': 0, 'local data lost under Never': 1 });
  });

  it("reads the other members' nodes live before it deletes under WhenDegraded", async () => {
    const scene = "another broker's node fails behind a stalled watch";
    for (const world of await expectCounts(scene, { repair: 0 })) expect(reasonOf(world, FIRST)).toBe('LocalData');
  });

  it("reads the other members' claims live too", async () => {
    const scene = "another broker's claim is deleted behind a stalled watch";
    await expectCounts(scene, { 'local data lost under WhenDegraded': 0 });
  });

  it('leaves the claims to a person under Keep', async () => {
    await expectCounts('a broker dies, and its claims are kept', {
      'local data lost with an approval': 1,
      'volume claim deleted': 0,
    });
  });

  it('brings the member back on another node under Delete', async () => {
    const counts = { 'volume claim deleted': 1, 'claim deleted by a person': 0 };
    for (const { store } of await expectCounts('a broker dies, and its claims are deleted', counts))
      expect(conditionOf(store.get('pods', 'broker-0'), 'Ready')?.status).toBe('True');
  });

  it('is not a zonal disk, an ephemeral volume or a volume that has no claim', async () => {
    await expectCounts('a node dies whose volumes only look local', { repair: 1, 'volume claim deleted': 0 });
  });
});

describe('a protected pod that is Ready', () => {
  it.each<Scene>([
    'database on a NotReady node',
    'do-not-disrupt pod on a NotReady node',
    'database on a node that recovers after its deletion',
  ])('outlasts the default deadline, and a person is called: %s', async (scene) => {
    for (const { tally } of await expectCounts(scene, { repair: 1, 'pod forced off': 0 }))
      expect(tally['event TerminationStalled']).toBeGreaterThan(0);
  });

  it.each<Scene>(['database on a silent node', 'database on a NotReady node, with forceAfter written'])(
    'goes at the deadline: %s',
    async (scene) => {
      await expectCounts(scene, { repair: 1, 'pod forced off': 1 });
    },
  );
});

describe('rare meetings of faults', () => {
  it.each<Scene>([
    'Job that lands after its fault has gone',
    'Job that lands after its fault and its sender have gone',
  ])('%s: it is found and removed', async (scene) => {
    for (const { store } of await expectCounts(scene, { Job: 1, repair: 0 })) expect(store.all('jobs')).toEqual([]);
  });

  it('keeps to --max-concurrent after a restore has erased deletions from the ledger', async () => {
    for (const { store } of await expectCounts('restore that erases deletions', { restore: 1 })) {
      const deleting = new Set<string>();
      for (const { object, deleted } of store.log.claims) {
        const { name } = object.metadata;
        if (!isDeleting(object) || deleted) deleting.delete(name);
        else if (!deleting.has(name) && conditionOf(object, OURS)?.reason === 'TimeoutExceeded')
          expect(deleting.add(name).size).toBeLessThanOrEqual(10);
        else deleting.add(name);
      }
    }
  });

  it('doubles the wait after a failed canary, also when its deletion lifted the brake for a moment', async () => {
    for (const { trace } of await play('canary whose deletion lifts the brake')) {
      const [first, second] = trace.filter((line) => / {2}repair web/.test(line)).map(parseFloat);
      expect(second - first).toBeGreaterThan(2 * CANARY.after);
    }
  });

  it.each<Scene>([
    'death after a deletion, while Karpenter is away',
    'new leader, and a deleted node whose clock is ahead',
  ])('%s: the deleted node counts towards an outage', async (scene) => {
    for (const { tally } of await play(scene)) expect(tally['notice ZoneOutage']).toBeGreaterThan(0);
  });

  it('calls a person for a drained node that has died and has no timeout, across a restore', async () => {
    for (const world of await expectCounts('restore after a drained node has died', { restore: 1, repair: 0 }))
      expect(reasonOf(world, FIRST)).toBe('Stalled');
  });

  it('runs a cure once and keeps the rate of reaps while two replicas lead', async () => {
    for (const { tally } of await expectCounts('two leaders, broken pods and a reboot', { Job: 1, repair: 1 }))
      expect(tally.reap).toBeGreaterThan(1);
  });

  it('sets a Job to expire again when a restore has undone that', async () => {
    for (const { store } of await expectCounts('restore after a repair with a Job has ended', { restore: 1, Job: 1 }))
      expect(store.all('jobs')[0].spec.ttlSecondsAfterFinished).toBeGreaterThan(0);
  });

  it('sets no deadline by a grant that a restore has erased, though the ledger is corrupt', async () => {
    for (const { store } of await expectCounts('restore of a corrupt ledger, and a veto', { restore: 1 })) {
      const since = store.log.claims.filter(({ sequence }) => sequence > store.restoredAt);
      expect(since.filter(({ object }) => object.metadata.annotations?.[DEADLINE])).toEqual([]);
    }
  });

  it.each<Scene>(['corrupt ledger during an approval', 'corrupt ledger during a cure that works'])(
    '%s: it promises nothing that it could not store',
    async (scene) => {
      for (const world of await play(scene)) expect(reasonOf(world, FIRST)).toBe('StaleData');
    },
  );

  it('lets new repairs wait while the ledger is full, and then runs them all', async () => {
    for (const { tally } of await expectCounts('full ledger', { repair: 4 }))
      expect(tally['notice ConcurrencyLimit']).toBeGreaterThan(0);
  });
});
