import { expect, it } from 'vitest';
import { HOUR } from './duration.ts';
import { checkFreeze, freezeWindow } from './freeze.ts';

const office = { schedule: '0 9 * * 1-5', duration: 8 * HOUR, timeZone: 'Europe/Berlin' };

it.each([
  ['opens on the stroke', '2030-01-07T08:00:00Z', '2030-01-07T08:00:00Z'],
  ['is open to its last millisecond', '2030-01-07T15:59:59.999Z', '2030-01-07T08:00:00Z'],
  ['closes on the stroke', '2030-01-07T16:00:00Z', '2030-01-08T08:00:00Z'],
  ['skips the weekend, and follows summer time', '2030-03-30T12:00:00Z', '2030-04-01T07:00:00Z'],
  ['follows a clock that is set back', '2030-01-04T12:00:00Z', '2030-01-04T08:00:00Z'],
])('a freeze %s', (_, now, start) => {
  expect(freezeWindow(office, Date.parse(now))).toEqual({
    start: Date.parse(start),
    end: Date.parse(start) + 8 * HOUR,
  });
});

it('refuses an unknown zone, and a schedule that is wrong or never comes round', () => {
  expect(() => checkFreeze({ ...office, timeZone: 'Mars/Olympus' })).toThrow('is not a time zone');
  for (const schedule of ['61 * * * *', '0 0 31 2 *'])
    expect(() => checkFreeze({ ...office, schedule })).toThrow('is not a cron schedule');
});
