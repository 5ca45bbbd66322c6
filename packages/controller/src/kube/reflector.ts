/** Keeps a sink in step with one collection: list, watch from there, and list again when the server has forgotten. */
import { SECOND } from '@deadwood/state-machines';
import { messageOf } from '../errors.ts';
import { sleep, type Time } from '../time.ts';
import { backOff, forEachItem, hasStatus, type WatchApi } from './api.ts';
import type { KubeObject } from './objects.ts';
import { withQuery } from './paths.ts';

export interface Sink {
  /** Starts a list. Whatever is not given to `take` before `end` is gone. */
  relist(): { take(object: KubeObject): void; end(): void };
  watched(object: KubeObject, deleted: boolean): void;
}

export interface Source {
  path: string;
  /** Its CRD may be absent, which counts as an empty collection. */
  optional?: boolean;
  sink: Sink;
}

export interface WatchHealth {
  /** Whether a list has been read whole at least once. */
  synced: boolean;
  current: boolean;
  /** Why it is not current, unless it is only catching up. */
  error?: string;
  /** Whether that error means that the server was out of reach. */
  lost?: boolean;
}

/** A healthy server ends each watch on time, so one that is open this much longer is dead, or that far behind. */
const WATCH_MARGIN = 5 * SECOND;
const LOOK_FOR_CRD_EVERY = 5 * SECOND;

export class Reflector {
  health: WatchHealth = { synced: false, current: false };
  heardAt: number;
  readonly #api: WatchApi;
  readonly #time: Time;
  readonly #source: Source;
  readonly #onChange: () => void;
  #version?: string;
  #streaming = false;

  constructor(api: WatchApi, time: Time, source: Source, onChange: () => void) {
    [this.#api, this.#time, this.#source, this.#onChange] = [api, time, source, onChange];
    this.heardAt = time.now();
  }

  async run(watchTimeout: number, signal: AbortSignal): Promise<void> {
    let failures = 0;
    while (!signal.aborted) {
      const began = this.#time.now();
      let error: unknown;
      try {
        this.#version ??= await this.#list();
        if (this.#version === undefined) await sleep(this.#time, LOOK_FOR_CRD_EVERY, signal);
        else await this.#watch(watchTimeout, signal);
      } catch (thrown) {
        if (!signal.aborted) this.#fail((error = thrown));
      }
      // A stream that ends as soon as it opens must not be reopened in a tight loop either.
      const lasted = this.#time.now() - began >= SECOND && (!error || this.#streaming);
      failures = lasted ? 0 : failures + 1;
      this.#streaming = false;
      if (failures > 0) await sleep(this.#time, backOff(failures, error, 100, 5 * SECOND), signal);
    }
  }

  async #list(): Promise<string | undefined> {
    const { path, sink, optional } = this.#source;
    const listing = sink.relist();
    let version: string | undefined;
    try {
      version = await forEachItem<KubeObject>(this.#api, path, (object) => listing.take(object));
    } catch (error) {
      if (!optional || !hasStatus(error, 404)) throw error;
    }
    listing.end();
    this.heardAt = this.#time.now();
    this.#set({ synced: true, current: version === undefined });
    return version;
  }

  async #watch(timeout: number, signal: AbortSignal): Promise<void> {
    const timeoutSeconds = Math.ceil(timeout / SECOND);
    const query = { watch: true, allowWatchBookmarks: true, resourceVersion: this.#version, timeoutSeconds };
    // Between two streams nothing tells us of changes, so that gap must be short to count as current.
    const opened = this.#time.after(WATCH_MARGIN, () => this.#set({ synced: true, current: false }));
    try {
      await this.#api.watch({
        path: withQuery(this.#source.path, query),
        lifetime: timeout + WATCH_MARGIN,
        signal,
        onOpen: () => {
          opened();
          this.#streaming = true;
          this.heardAt = this.#time.now();
          this.#set({ synced: true, current: true });
        },
        onEvent: ({ type, object }) => {
          this.heardAt = this.#time.now();
          this.#version = object.metadata.resourceVersion;
          if (type !== 'BOOKMARK') this.#source.sink.watched(object, type === 'DELETED');
        },
      });
    } finally {
      opened();
    }
  }

  #fail(error: unknown): void {
    // 504 is the answer to a version from the future, as after etcd was restored.
    if (hasStatus(error, 404, 410, 504)) this.#version = undefined;
    // Load balancers cut idle streams. That is no outage unless the next one fails too.
    const cut = this.#streaming && hasStatus(error, 0) && error.details.reason !== 'Timeout';
    const { synced } = this.health;
    if (cut || hasStatus(error, 410) || (this.#source.optional && hasStatus(error, 404))) {
      this.#set({ synced, current: false });
    } else {
      this.#set({ synced, current: false, error: messageOf(error), lost: !hasStatus(error, 403, 404, 429) });
    }
  }

  #set(health: WatchHealth): void {
    const before = this.health;
    this.health = health;
    if (before.current !== health.current || before.synced !== health.synced || before.error !== health.error)
      this.#onChange();
  }
}
