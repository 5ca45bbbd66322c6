import { NEVER } from '../duration.ts';
import { oldestFirst, type Identity, type PodFacts } from '../facts.ts';
import type { Mode } from '../policy.ts';

export interface Selector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: string; values?: string[] }[];
}

export interface ReapSettings {
  namespaces?: string[];
  selector?: Selector;
  maxUnready: number;
  mode: Mode;
  method: 'Evict' | 'Delete';
  allowOverride: boolean;
  includeUnowned: boolean;
  maxPerMinute: number;
  maxConcurrentPerOwner: number;
}

export const DEFAULT_REAP_SETTINGS: ReapSettings = {
  maxUnready: NEVER,
  mode: 'Enforce',
  method: 'Evict',
  allowOverride: false,
  includeUnowned: false,
  maxPerMinute: 10,
  maxConcurrentPerOwner: 1,
};

export interface ReapPolicy extends Identity, ReapSettings {
  error?: string;
}

export function selects(
  { matchLabels = {}, matchExpressions = [] }: Selector,
  labels: Record<string, string> = {},
): boolean {
  const valueOf = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(matchLabels).every(([key, value]) => valueOf(key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = valueOf(key);
      const found = value !== undefined && (!operator.endsWith('In') || values.includes(value));
      return found === (operator === 'In' || operator === 'Exists');
    })
  );
}

/** The policies that claim a pod. The first applies. */
export function reapPoliciesFor(policies: Iterable<ReapPolicy>, pod: PodFacts, ownNamespace?: string): ReapPolicy[] {
  const isOrdinary = pod.namespace !== 'kube-system' && pod.namespace !== ownNamespace;
  return [...policies]
    .filter(
      ({ namespaces, selector }) =>
        (namespaces?.includes(pod.namespace) ?? isOrdinary) && selects(selector ?? {}, pod.labels),
    )
    .sort(oldestFirst);
}
