// A fleet of any size, as `kubectl get nodes,nodeclaims,nodepools -o json` would print it.
import { machineObjects, poolObject } from '../sandbox/objects.ts';

const POOLS = ['web', 'web', 'web', 'batch', 'batch', 'gpu', 'search'];
const ZONES = ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'];

/** Every hundredth node has been Unknown for a minute at `now`, under a timeout of ten. */
export function fleetDump(size: number, now: number) {
  const annotations = { 'deadwood.dev/unreachable-timeout': '10m' };
  const pools = [...new Set(POOLS)].map((name) => poolObject({ name, annotations }));
  const machines = Array.from({ length: size }, (_, index) => {
    const [pool, zone] = [POOLS[index % POOLS.length], ZONES[index % ZONES.length]];
    const ready = index % 100 === 0 ? 'Unknown' : 'True';
    return Object.values(machineObjects({ name: `${pool}-${index}`, pool, zone, ready, since: now - 60_000 }));
  });
  const metadata = { creationTimestamp: new Date(now - 86_400_000).toISOString(), resourceVersion: '1' };
  const items = [...pools, ...machines.flat()].map((item, uid) => {
    return { ...item, metadata: { ...item.metadata, ...metadata, uid: `uid-${uid}` } };
  });
  return { apiVersion: 'v1', kind: 'List', items };
}
