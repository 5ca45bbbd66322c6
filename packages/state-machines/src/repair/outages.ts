/** Which of the cluster, the zones and the pools are too sick to repair, and the cooldown that follows. */
import { amountOf, DEFAULT_SETTINGS } from '../policy.ts';
import { isDown, poolCount } from './sums.ts';
import { rulesFor, type World } from './world.ts';

export const scopesOf = (zone: string, pool: string): string[] => ['cluster', `zone/${zone}`, `pool/${pool}`];

export function tooManyUnhealthy(world: World, pool: string): boolean {
  const { total, bad } = poolCount(world.sums, pool);
  return bad > amountOf(rulesFor(world, pool).maxUnhealthy, total);
}

function isOut(world: World, scope: string): boolean {
  if (scope === 'cluster') return isDown(world.sums.cluster);
  const name = scope.slice(scope.indexOf('/') + 1);
  return scope.startsWith('zone/') ? isDown(world.sums.zones.get(name)) : tooManyUnhealthy(world, name);
}

/** Notes the outage that keeps an overdue node waiting. Only such a one is followed by a cooldown. */
export function noteOutage(world: World, zone: string, pool: string): void {
  const scope = scopesOf(zone, pool).find((each) => isOut(world, each));
  if (scope) world.outages.set(scope, null);
}

/** Stamps the outages that have lifted, and forgets those whose cooldown is over. Returns whether any changed. */
export function liftOutages(world: World, now: number): boolean {
  let changed = false;
  for (const [scope, liftedAt] of world.outages) {
    if (liftedAt === null) {
      if (isOut(world, scope)) continue;
      world.outages.set(scope, now);
    } else {
      const cooldowns = [...world.policies.values()].map(({ settings }) => settings.cooldown);
      if (now < liftedAt + Math.max(DEFAULT_SETTINGS.cooldown, ...cooldowns)) continue;
      world.outages.delete(scope);
    }
    changed = true;
  }
  return changed;
}

export function cooldownEnd(world: World, zone: string, pool: string): number {
  const lifted = scopesOf(zone, pool).map((scope) => world.outages.get(scope) ?? -Infinity);
  return Math.max(...lifted) + rulesFor(world, pool).cooldown;
}

/** Changes whenever the sums could change the holds of a node in this zone and pool. */
export function climateOf(world: World, zone: string, pool: string | undefined): string {
  const outage = `${isDown(world.sums.cluster)} ${isDown(world.sums.zones.get(zone))}`;
  if (pool === undefined) return outage;
  const slots = amountOf(rulesFor(world, pool).maxConcurrent, poolCount(world.sums, pool).total);
  return `${outage} ${tooManyUnhealthy(world, pool)} ${slots}`;
}
