import { Clock, START } from './clock.ts';
import { randomOf } from './random.ts';
import { Store } from './store.ts';

/** What every part of one run shares. */
export function worldOf(seed: number, tracing: boolean) {
  const clock = new Clock();
  const world = {
    clock,
    store: new Store(clock),
    random: randomOf(seed),
    /** Whether faults are still being injected. */
    stormy: true,
    /** How often a request goes wrong, and how often a write is the moment of a crash. */
    rates: { failure: 0, crash: 0 },
    /** Watches from before this version get a 410. */
    compactedAt: 0,
    serverDown: false,
    tally: {} as Record<string, number>,
    trace: [] as string[],
    violations: [] as string[],
    tracing,
    say(line: string) {
      if (tracing) world.trace.push(`${((clock.now() - START) / 1000).toFixed(3).padStart(9)}  ${line}`);
    },
    /** Counts something that the seeds are meant to exercise. */
    note(what: string, detail = '') {
      world.tally[what] = (world.tally[what] ?? 0) + 1;
      world.say(`${what} ${detail}`);
    },
    violate(what: string, detail: string) {
      world.violations.push(`${what}: ${detail}`);
      world.say(`VIOLATION ${what}: ${detail}`);
    },
  };
  return world;
}

export type World = ReturnType<typeof worldOf>;

export const conditionOf = (object: any, type: string) =>
  object?.status?.conditions?.find((each) => each.type === type);
export const withCondition = (object: any, condition: any) => ({
  conditions: [...(object.status?.conditions ?? []).filter(({ type }) => type !== condition.type), condition],
});
export const nameOf = (object: any): string => object.metadata.name;
export const isDeleting = (object: any) => object.metadata.deletionTimestamp !== undefined;
export const poolOf = (claim: any): string => claim.metadata.labels['karpenter.sh/nodepool'];
export const zoneOf = (node: any): string => node.metadata.labels['topology.kubernetes.io/zone'];
export const isTainted = (node: any) => node?.spec.taints.some(({ key }) => key === 'deadwood.dev/unhealthy');
export const OURS = 'deadwood.dev/Unhealthy';
export const DEADLINE = 'karpenter.sh/nodeclaim-termination-timestamp';
