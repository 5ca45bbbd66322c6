import { Engine, NEVER } from '@deadwood/state-machines';
import { expect, it } from 'vitest';
import { PAUSE } from '../names.ts';
import { Feed } from './feed.ts';

const pause = (resourceVersion: string) => ({ metadata: { name: PAUSE, resourceVersion } });

it('does not let a slow reply bring back an object whose deletion was watched', () => {
  const engine = new Engine({ defaultMode: 'Enforce' });
  const feed = new Feed(engine, { now: () => 0 }, { onChange() {}, onOdd() {} });
  feed.sink('pause').watched(pause('7'), false);
  feed.sink('pause').watched(pause('9'), true);
  feed.take('pause', pause('8'));
  expect(engine.world.pause.all).toBeUndefined();
  feed.take('pause', pause('10'));
  expect(engine.world.pause.all).toBe(NEVER);
});
