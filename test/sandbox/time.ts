import { setTimeout as sleep } from 'node:timers/promises';

export type Moment = Date | number | string;

/** Thrown inside `until` to end the wait at once. */
export class Hopeless extends Error {}

/** Polls until `check` gives something truthy, and returns that. An error counts as "not yet". */
export async function until<T>(what: string, check: () => T | Promise<T>, { timeout = 45_000, interval = 100 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    let cause;
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      if (error instanceof Hopeless) throw error;
      cause = error;
    }
    if (Date.now() > deadline) {
      throw new Error(`Waited ${timeout / 1000}s in vain for ${what}${cause ? `: ${cause}` : ''}`, { cause });
    }
    await sleep(interval);
  }
}

/** Runs `step` again and again, never two at once. Returns the function that ends it. */
export function repeat(step: () => Promise<unknown>, interval: number, onError: (error: unknown) => void) {
  let stopped = false;
  void (async () => {
    while (!stopped) {
      await step().catch(onError);
      await sleep(interval);
    }
  })();
  return () => void (stopped = true);
}

/** Whole seconds, as Kubernetes stores most times. */
export const timestamp = (at: Moment = Date.now()) => new Date(at).toISOString().replace(/\.\d+Z$/, 'Z');

/** Six fractional digits, as Leases need. */
export const microTimestamp = (at: Moment = Date.now()) => new Date(at).toISOString().replace('Z', '000Z');

/** Milliseconds in a duration such as `1h30m`. */
export function milliseconds(duration: string) {
  const units: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };
  return [...duration.matchAll(/(\d+)([smh])/g)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * units[unit!]!,
    0,
  );
}
