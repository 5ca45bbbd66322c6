import { Engine, type EngineOptions } from '@deadwood/state-machines';
import { messageOf } from '../errors.ts';
import type { Sink } from '../kube/reflector.ts';
import { Feed, type FeedHooks } from '../observe/feed.ts';
import { podSink } from '../observe/pod-feed.ts';

export interface SnapshotOptions extends EngineOptions {
  at: number;
}

/** One look at a cluster, in the controller's own engine. It has yet to be settled. */
export interface Snapshot {
  engine: Engine;
  feed: Feed;
  pods: Sink;
  /** What the reader should know of its gaps. */
  notes: string[];
}

export function emptySnapshot({ at, ...options }: SnapshotOptions): Snapshot {
  const engine = new Engine({ ...options, trustTimestamps: true });
  const notes: string[] = [];
  const time = { now: () => at };
  const hooks: FeedHooks = {
    onChange: () => undefined,
    onOdd: (kind, name, error) => notes.push(`Left out ${kind}/${name}, which cannot be read: ${messageOf(error)}`),
  };
  return { engine, notes, feed: new Feed(engine, time, hooks), pods: podSink(engine.reap, time, hooks) };
}
