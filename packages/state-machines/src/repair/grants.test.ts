import { expect, test } from 'vitest';
import { dead, fleet, T0 } from '../engine.fixtures.ts';
import { MINUTE, NEVER } from '../index.ts';

/** A young node's repair is cancelled by a pause, and its claim is deleted before the withdrawal. */
function crossed() {
  const it = fleet();
  it.node('n0', { ...dead, createdAt: T0 - MINUTE });
  it.change(() => it.repair.observePause({ all: NEVER, pools: new Map() }));
  expect(it.world.ledger.grants['uid-n0']).toMatchObject({ cancelled: true });
  it.claim('n0', { deletedAt: T0 });
  return it;
}

test('a deletion that crossed its cancellation counts towards a repair loop, once', () => {
  const it = crossed();
  it.change(() => it.repair.report('uid-n0', { deletedUnder: T0 }));
  expect(it.world.ledger.strikes['pool/web']).toHaveLength(1);
});

test('it gets its termination deadline only once it is known to be ours', () => {
  const it = crossed();
  expect(it.world.claims.get('n0')!.demand?.kind).not.toBe('setDeadline');
  it.change(() => it.repair.report('uid-n0', { deletedUnder: T0 }));
  expect(it.world.claims.get('n0')!.demand).toEqual({ kind: 'setDeadline', at: T0 + 10 * MINUTE });
});
