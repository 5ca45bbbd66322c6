/** The model's etcd, which forgets nothing. Objects are never changed in place, so they need no copying. */
import { stamp, type Clock } from './clock.ts';

export const KINDS = ['nodes', 'claims', 'pools', 'repairPolicies', 'pause', 'ledger', 'reapPolicies', 'pods'] as const;
export type Kind = (typeof KINDS)[number];

export interface Change {
  version: number;
  at: number;
  object: any;
  deleted: boolean;
}

const isRecord = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value);

/** A JSON merge patch. */
export function merged(target: any, patch: any) {
  const result = { ...target };
  for (const key in patch) {
    if (patch[key] === null) delete result[key];
    else if (isRecord(patch[key])) result[key] = merged(result[key], patch[key]);
    else if (patch[key] !== undefined) result[key] = patch[key];
  }
  return result;
}

const byKind = <Value>(make: () => Value) =>
  Object.fromEntries(KINDS.map((kind) => [kind, make()])) as Record<Kind, Value>;

export class Store {
  version = 0;
  readonly log = byKind((): Change[] => []);
  readonly listeners = byKind(() => new Set<(change: Change) => void>());
  readonly #objects = byKind(() => new Map<string, any>());
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get = (kind: Kind, name: string) => this.#objects[kind].get(name);
  all = (kind: Kind) => [...this.#objects[kind].values()];

  create(kind: Kind, object: any) {
    const metadata = { uid: `uid-${this.version}`, creationTimestamp: stamp(this.#clock.now()), ...object.metadata };
    return this.#commit(kind, { ...object, metadata }, false);
  }

  /** Like `remove`, it does nothing to an object that is gone. */
  patch(kind: Kind, name: string, patch: object) {
    const object = this.get(kind, name);
    return object && this.#commit(kind, merged(object, patch), false);
  }

  remove(kind: Kind, name: string) {
    const object = this.get(kind, name);
    return object && this.#commit(kind, object, true);
  }

  #commit(kind: Kind, content: any, deleted: boolean) {
    const version = ++this.version;
    const object = { ...content, metadata: { ...content.metadata, resourceVersion: String(version) } };
    if (deleted) this.#objects[kind].delete(object.metadata.name);
    else this.#objects[kind].set(object.metadata.name, object);
    const change = { version, at: this.#clock.now(), object, deleted };
    this.log[kind].push(change);
    for (const listener of this.listeners[kind]) listener(change);
    return object;
  }
}
