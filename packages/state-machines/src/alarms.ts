import { NEVER } from './duration.ts';

/** When each object must be looked at again, so that one timer can serve them all. */
export class Alarms<Key> {
  readonly #times = new Map<Key, number>();
  /** May be early, after an alarm was moved or cleared. That costs one idle wake-up, and saves a heap. */
  earliest = NEVER;

  set(key: Key, at: number): void {
    if (at === NEVER) this.#times.delete(key);
    else this.#times.set(key, at);
    this.earliest = Math.min(this.earliest, at);
  }

  takeDue(now: number): Key[] {
    if (this.earliest > now) return [];
    const due: Key[] = [];
    this.earliest = NEVER;
    for (const [key, at] of this.#times) {
      if (at > now) this.earliest = Math.min(this.earliest, at);
      else due.push(key);
    }
    for (const key of due) this.#times.delete(key);
    return due;
  }
}

/** The first of these times that is still to come. */
export function nextOf(now: number, ...times: (number | undefined)[]): number {
  let next = NEVER;
  for (const time of times) if (time !== undefined && time > now && time < next) next = time;
  return next;
}
