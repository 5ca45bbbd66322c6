import type { Kind, Store } from '../model/store.ts';
import { nameOf } from '../model/world.ts';

/**
 * All that was true at some moment between two times. No controller can know the present, so an act is wrong only if
 * every version that it could rightly have gone by forbids it.
 */
export function spanOf(store: Store, from: number, to: number) {
  const known = new Map<Kind, Map<string, any[]>>();

  /** The versions of each object, with undefined for a time at which it did not exist. */
  function objects(kind: Kind) {
    if (known.has(kind)) return known.get(kind);
    const found = new Map<string, any[]>();
    for (const { at, object, deleted } of store.log[kind]) {
      if (at > to) break;
      const name = nameOf(object);
      const versions = at < from ? [] : (found.get(name) ?? [undefined]);
      versions.push(deleted ? undefined : object);
      found.set(name, versions);
    }
    known.set(kind, found);
    return found;
  }

  const versions = (kind: Kind, name: string) => objects(kind).get(name) ?? [undefined];
  return {
    from,
    to,
    versions,
    names: (kind: Kind) => [...objects(kind).keys()],
    always: (kind: Kind, name: string, holds: (object: any) => unknown) =>
      versions(kind, name).every((each) => each && holds(each)),
    ever: (kind: Kind, name: string, holds: (object: any) => unknown) =>
      versions(kind, name).some((each) => each && holds(each)),
  };
}

export type Span = ReturnType<typeof spanOf>;
