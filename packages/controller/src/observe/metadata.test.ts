import { MINUTE, NEVER } from '@deadwood/state-machines';
import { expect, test } from 'vitest';
import { DO_NOT_REPAIR, HOLD_UNTIL } from '../names.ts';
import { durationOf, identityOf, shared, timeOf, vetoOf } from './metadata.ts';

const NOON = '2030-01-31T12:00:00Z';
const refused = (why: string) => ({ error: expect.stringContaining(why) });

test.for([undefined, '', 'soon', '0001-01-01T00:00:00Z', '1970-01-01T00:00:00Z'])('the stamp %j is missing', (stamp) =>
  expect(timeOf(stamp)).toBeUndefined(),
);

test('a stamp keeps its fraction and its offset', () => {
  expect(timeOf('2030-01-31T13:00:00.250000+01:00')).toBe(Date.parse(NOON) + 250);
});

test('an object that was never applied is known by its name, and is newer than any in a cluster', () => {
  const applied = identityOf({ name: 'a', uid: 'u', creationTimestamp: NOON });
  expect(applied).toEqual({ name: 'a', uid: 'u', createdAt: Date.parse(NOON) });
  expect(identityOf({ name: 'b' })).toEqual({ name: 'b', uid: 'b', createdAt: Number.MAX_SAFE_INTEGER });
});

test.for([
  [undefined, undefined],
  [null, undefined],
  [' 1.5H ', { value: 90 * MINUTE }],
  ['never', { value: NEVER }],
  ['', refused('is not a duration')],
  [300, refused('has no unit')],
  [{ minutes: 5 }, refused('is not a duration')],
])('the duration %j is %j', ([value, expected]) => expect(durationOf(value)).toEqual(expected));

test.for<[object, unknown]>([
  [{ 'karpenter.sh/do-not-disrupt': 'true' }, undefined],
  [{ [DO_NOT_REPAIR]: 'False' }, undefined],
  [{ [DO_NOT_REPAIR]: ' TRUE ' }, { by: DO_NOT_REPAIR, until: { value: NEVER } }],
  // As an unquoted value in a YAML file.
  [{ [DO_NOT_REPAIR]: true }, { by: DO_NOT_REPAIR, until: { value: NEVER } }],
  [{ [DO_NOT_REPAIR]: '' }, { by: DO_NOT_REPAIR, until: refused('neither "true" nor "false"') }],
  [
    { [DO_NOT_REPAIR]: 'true', [HOLD_UNTIL]: NOON },
    { by: DO_NOT_REPAIR, until: { value: NEVER } },
  ],
  [
    { [DO_NOT_REPAIR]: 'false', [HOLD_UNTIL]: NOON },
    { by: HOLD_UNTIL, until: { value: Date.parse(NOON) } },
  ],
  [{ [HOLD_UNTIL]: '2030-01-31T12:00:00' }, { by: HOLD_UNTIL, until: refused('RFC 3339') }],
])('the annotations %j give the veto %j', ([annotations, veto]) => {
  expect(vetoOf({ name: 'a', annotations } as any)).toEqual(veto);
});

test('sharing gives every string back, however many there are', () => {
  const texts = [undefined, ...Array.from({ length: 5000 }, (_, index) => `zone-${index % 2500}`)];
  expect(texts.map(shared)).toEqual(texts);
});
