/** The bulky parts of each kind that no fact comes from. A key is dropped at any depth. */
import { paths } from './paths.ts';

const UNREAD = new Map([
  [paths.nodes(), ['capacity', 'allocatable', 'images', 'nodeInfo', 'volumesInUse', 'runtimeHandlers']],
  [paths.claims(), ['resources', 'requirements', 'capacity', 'allocatable']],
  [paths.pools(), ['resources', 'requirements']],
  [
    paths.pods(),
    [
      ...['resources', 'env', 'envFrom', 'args', 'command', 'ports', 'volumes', 'volumeMounts', 'securityContext'],
      ...['livenessProbe', 'tolerations', 'affinity', 'topologySpreadConstraints'],
      ...['httpGet', 'podIPs', 'hostIPs', 'allocatedResources'],
    ],
  ],
]);

export const collectionOf = (path: string): string => path.replace(/\?.*/, '').replace(/\/namespaces\/[^/]+/, '');

/** The keys to drop from a list or a watch of this path. */
export function unreadAt(path: string): string[] {
  return ['managedFields', ...(UNREAD.get(collectionOf(path)) ?? [])];
}
