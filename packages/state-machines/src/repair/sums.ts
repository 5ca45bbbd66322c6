/** Counters of the nodes in the cluster, each zone and each pool, kept up one node at a time. */

/** What one node adds. Nodes that are starting, kept or being deleted add nothing. */
export interface Tally {
  zone: string;
  /** Undefined without a claim. */
  pool?: string;
  notReady: boolean;
  unhealthy: boolean;
}

export interface Count {
  total: number;
  bad: number;
}

export interface Sums {
  cluster: Count;
  zones: Map<string, Count>;
  /** By pool, then zone, so that a zone that is down can be left out. */
  pools: Map<string, Map<string, Count>>;
}

export const emptySums = (): Sums => ({ cluster: { total: 0, bad: 0 }, zones: new Map(), pools: new Map() });

function bump(counts: Map<string, Count>, key: string, by: number, bad: boolean): void {
  const count = counts.get(key) ?? { total: 0, bad: 0 };
  count.total += by;
  if (bad) count.bad += by;
  if (count.total > 0) counts.set(key, count);
  else counts.delete(key);
}

export function addTally(sums: Sums, { zone, pool, notReady, unhealthy }: Tally, by: 1 | -1): void {
  sums.cluster.total += by;
  if (notReady) sums.cluster.bad += by;
  bump(sums.zones, zone, by, notReady);
  if (pool === undefined) return;
  const zones = sums.pools.get(pool) ?? new Map<string, Count>();
  bump(zones, zone, by, unhealthy);
  if (zones.size > 0) sums.pools.set(pool, zones);
  else sums.pools.delete(pool);
}

/** The same test as Kubernetes' own for an unhealthy zone. */
export const isDown = (count: Count | undefined): boolean =>
  count !== undefined && count.bad >= 3 && count.bad * 100 >= count.total * 55;

export function poolCount(sums: Sums, pool: string): Count {
  const sum = { total: 0, bad: 0 };
  for (const [zone, { total, bad }] of sums.pools.get(pool) ?? []) {
    if (isDown(sums.zones.get(zone))) continue;
    sum.total += total;
    sum.bad += bad;
  }
  return sum;
}
