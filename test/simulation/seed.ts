/** One run: a cluster, a storm, and the calm after it. The seed decides everything. */
import { debts } from './checks/debts.ts';
import { podChecks } from './checks/pods.ts';
import { repairChecks } from './checks/repairs.ts';
import { deploy } from './model/deployment.ts';
import { startKarpenter } from './model/karpenter.ts';
import { poolSettings, reapSettings, repairSettings } from './model/settings.ts';
import { merged } from './model/store.ts';
import { brew, STORM_LASTS } from './model/storm.ts';
import { startWorkloads, WORKLOADS } from './model/workloads.ts';
import { worldOf, type World } from './model/world.ts';

const MINUTE = 60_000;

function populate(world: World) {
  const { store, random } = world;
  const karpenter = startKarpenter(world, random.chance(0.15));
  const pools = random.pick([['web'], ['web', 'gpu']]);
  for (const name of pools) store.create('pools', merged({ metadata: { name } }, poolSettings(world)));
  store.create('repairPolicies', { metadata: { name: 'main' }, spec: repairSettings(world) });
  for (let left = random.between(4, 10); left > 0; left--)
    karpenter.provide(random.pick(pools), random.pick(['a', 'b']));
  if (random.chance(0.6)) return karpenter;

  const spec = { ...reapSettings(world), maxPerMinute: random.pick([1, 2, 10]) };
  if (random.chance(0.7)) store.create('reapPolicies', { metadata: { name: 'main' }, spec });
  startWorkloads(
    world,
    Array.from({ length: random.between(3, 7) }, () => random.pick(WORKLOADS)),
  );
  return karpenter;
}

export async function runSeed(seed: number, tracing = false) {
  const world = worldOf(seed, tracing);
  const { clock, random, violations } = world;
  const karpenter = populate(world);
  const [repairs, checkPods] = [repairChecks(world), podChecks(world)];
  const deployment = deploy(world, random.pick([1, 1, 2]), (write) => {
    if (!write.leading) world.violate('a standby wrote', `${write.by.name} to ${write.kind}`);
    repairs.onWrite(write);
    checkPods(write);
  });
  brew(world, karpenter, deployment);

  let settled = false;
  function audit(calmFor: number) {
    const owed = debts(world);
    // The back-off of a repair loop doubles up to an hour, for each node in turn.
    const patience = repairs.mayLoop() ? 600 * MINUTE : 15 * MINUTE;
    settled = owed.length === 0;
    if (!settled && calmFor >= patience) world.violate('left undone', owed.join('; '));
    const pause = Math.max(MINUTE / 4, calmFor / 4);
    clock.after(pause, () => audit(calmFor + pause));
  }
  clock.after(STORM_LASTS + MINUTE / 2, () => audit(0));
  await clock.run(() => settled || violations.length > 0).catch((error) => world.violate('threw', error.stack));
  return world;
}
