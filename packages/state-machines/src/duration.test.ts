import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatDuration, HOUR, MINUTE, NEVER, parseDuration, parseTime, SECOND, typed } from './duration.ts';

it.each([
  ['90s', 90 * SECOND],
  [' 1H 30m ', 90 * MINUTE],
  ['1.5h', 90 * MINUTE],
  ['1d', 24 * HOUR],
  ['10 minutes', 10 * MINUTE],
  ['nEvEr', NEVER],
])('reads %j', (text, value) => expect(parseDuration(text)).toBe(value));

it.each([
  ['10', 'has no unit'],
  ['0s', 'is zero'],
  ['-5m', 'is negative'],
  ['9999999999h', 'is too long'],
  ['5 weeks', 'has an unknown unit'],
  ['1h30', 'is not a duration'],
  ['1,5h', 'is not a duration'],
  ['', 'is not a duration'],
])('refuses %j, with an example', (text, why) => {
  expect(() => parseDuration(text)).toThrow(`${why}; write a duration such as 90s`);
});

it('reads back what it prints', async () => {
  const property = fc.property(fc.integer({ min: 1, max: 1e8 }), (seconds) => {
    expect(parseDuration(formatDuration(seconds * SECOND))).toBe(seconds * SECOND);
  });
  await fc.assert(property, { seed: 4 });
});

it('makes of any text a positive duration or a refusal', async () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(...'019.-+e smhd') }), (text) => {
    const { value, error } = typed(() => parseDuration(text));
    return error !== undefined || value > 0;
  });
  await fc.assert(property, { seed: 5, numRuns: 2000 });
});

it('reads a time only if it has an offset and exists', () => {
  for (const offset of ['+01:00', '+0100'])
    expect(parseTime(` 2030-01-31 10:00:00${offset}`)).toBe(Date.UTC(2030, 0, 31, 9));
  for (const text of ['2030-01-31T09:00:00', '2030-01-31', '2030-02-31T09:00:00Z'])
    expect(() => parseTime(text)).toThrow('is not an RFC 3339 time');
});
