import { Engine, NEVER } from '@deadwood/state-machines';
import { expect, it } from 'vitest';
import type { Api } from '../kube/api.ts';
import { sinceRestore } from '../kube/request-limits.ts';
import { PAUSE } from '../names.ts';
import { Feed } from './feed.ts';

const pause = (resourceVersion: string) => ({ metadata: { name: PAUSE, resourceVersion } });
const node = (resourceVersion: string, name = 'n') => ({ metadata: { name, uid: name, resourceVersion } });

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

function rig() {
  const engine = new Engine({ defaultMode: 'Enforce', namespace: 'ops' });
  const feed = new Feed(engine, { now: () => 0 }, { onChange() {}, onOdd() {} });
  return { feed, sink: feed.sink('pause'), isPaused: () => engine.world.pause.all === NEVER };
}

const answering = (reply: object, meanwhile?: () => void): Api => ({
  request: <Reply>() => (meanwhile?.(), Promise.resolve(reply as Reply)),
});

it('takes a live read that is older than the cache, and calls it a restore', async () => {
  const { feed, sink } = rig();
  sink.watched(pause('100'), false);
  await feed.read(answering(pause('99')), 'pause', PAUSE);
  expect([feed.restores, feed.versionOf('pause', PAUSE)]).toEqual([1, '99']);
});

it('takes a live read of an object whose deletion was undone', async () => {
  const { feed, sink, isPaused } = rig();
  sink.watched(pause('7'), false);
  sink.watched(pause('9'), true);
  await feed.read(answering(pause('7')), 'pause', PAUSE);
  expect([feed.restores, isPaused()]).toEqual([1, true]);
});

it.each([false, true])('sees no restore where the watch overtakes a read (deleted: %s)', async (deleted) => {
  const { feed, sink, isPaused } = rig();
  sink.watched(pause('7'), false);
  await feed.read(
    answering(pause('7'), () => sink.watched(pause('9'), deleted)),
    'pause',
    PAUSE,
  );
  expect([feed.restores, feed.versionOf('pause', PAUSE), isPaused()]).toEqual([0, deleted ? undefined : '9', !deleted]);
});

it('sees no restore where a read overtakes a list', async () => {
  const { feed, sink } = rig();
  sink.watched(pause('7'), false);
  const listing = sink.relist();
  await feed.read(answering(pause('9')), 'pause', PAUSE);
  listing.take(pause('7'));
  expect(feed.restores).toBe(0);
});

it('keeps no tombstone of a lost history, and still notices the next restore', async () => {
  const { feed, sink, isPaused } = rig();
  sink.watched(pause('100'), false);
  feed.restored('a test');
  sink.relist().end();
  await feed.read(answering(pause('50')), 'pause', PAUSE);
  expect([feed.restores, isPaused()]).toEqual([1, true]);
  sink.relist().take(pause('40'));
  expect(feed.restores).toBe(2);
});

it('drops a reply that was on its way when a restore was noticed', async () => {
  const { feed, isPaused } = rig();
  const api = sinceRestore(
    answering(pause('100'), () => feed.restored('a test')),
    () => feed.restores,
  );
  await expect(feed.read(api, 'pause', PAUSE)).rejects.toThrow('before etcd was restored');
  expect(isPaused()).toBe(false);
});

it('lets a reply show the steps that a watch under the old CRD dropped from the same version', () => {
  const engine = new Engine({ defaultMode: 'Enforce' });
  const feed = new Feed(engine, { now: () => 0 }, { onChange() {}, onOdd() {} });
  const policy = (spec: object) => ({ metadata: { name: 'gpu', uid: 'u', resourceVersion: '7' }, spec });
  feed.sink('repairPolicies').watched(policy({}), false);
  const steps = [{ action: 'Approve' }, { action: 'Replace' }];
  feed.takeReply('repairPolicies', policy({ steps }));
  expect(engine.world.policies.get('gpu')?.settings.steps).toMatchObject(steps);
});

it('does not vouch for a Node once any read has shown a newer one, until the engine has that', async () => {
  const { feed } = rig();
  feed.sink('nodes').watched(node('5'), false);
  expect(feed.has('nodes', node('5'))).toBe(true);
  await feed.agrees(answering(node('7')), { kind: 'nodes', name: 'n', version: '5' });
  feed.sink('nodes').watched(node('6'), false);
  expect(feed.has('nodes', node('5'))).toBe(false);
  feed.sink('nodes').watched(node('7'), false);
  expect(feed.has('nodes', node('5'))).toBe(true);
});

it.each([true, false])('does not let a slow reply bring back what a list lacked (known before: %s)', (wasKnown) => {
  const { feed, sink, isPaused } = rig();
  if (wasKnown) sink.watched(pause('7'), false);
  sink.relist().end('9');
  feed.takeReply('pause', pause('8'));
  expect(isPaused()).toBe(false);
  feed.takeReply('pause', pause('10'));
  expect([feed.restores, isPaused()]).toEqual([0, true]);
});

it.each([
  ['8', false],
  ['10', true],
])('keeps what a reply brings during a list only if it is newer than the list (version %s)', (version, isKept) => {
  const { feed, sink, isPaused } = rig();
  const listing = sink.relist();
  feed.takeReply('pause', pause(version));
  listing.end('9');
  expect(isPaused()).toBe(isKept);
});

it('calls it a restore when a live read shows what a list had already lacked', async () => {
  const { feed, sink, isPaused } = rig();
  sink.relist().end('9');
  await feed.read(answering(pause('8')), 'pause', PAUSE);
  expect([feed.restores, isPaused()]).toEqual([1, true]);
});

it('remembers only the last 5,000 deletions of a kind, so that churn cannot fill the heap', () => {
  const { feed } = rig();
  for (let index = 0; index <= 5000; index++) feed.sink('nodes').watched(node(`${10 + index}`, `n${index}`), true);
  for (const name of ['n0', 'n1']) feed.take('nodes', node('5', name));
  expect([feed.versionOf('nodes', 'n0'), feed.versionOf('nodes', 'n1')]).toEqual(['5', undefined]);
});
