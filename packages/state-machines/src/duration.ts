import { DateTime, Duration } from 'luxon';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
/** As a duration, one that never ends; as a time, one that never comes. */
export const NEVER = Infinity;

/** Text that a person typed and that we refuse. The message shows a right example. */
export class InvalidValue extends Error {}

const UNITS: [RegExp, number][] = [
  [/^ms$/, 1],
  [/^s(ec(ond)?s?)?$/, SECOND],
  [/^m(in(ute)?s?)?$/, MINUTE],
  [/^h((ou)?rs?)?$/, HOUR],
  [/^d(ays?)?$/, 24 * HOUR],
];
/** Go's time.Duration, and so Karpenter's, ends here. */
const LONGEST = 292 * 365 * 24 * HOUR;

export interface DurationRules {
  zero?: boolean;
  never?: boolean;
}

export function parseDuration(text: string, { zero = false, never = true }: DurationRules = {}): number {
  const refuse = (why: string): never => {
    const examples = never ? '90s, 10m, 1h30m or Never' : '90s, 10m or 1h30m';
    throw new InvalidValue(`${JSON.stringify(text.slice(0, 64))} ${why}; write a duration such as ${examples}`);
  };
  const clean = text.trim().toLowerCase();
  if (clean === 'never') return never ? NEVER : refuse('is not allowed here');
  if (clean.length > 64) refuse('is too long');
  if (clean.startsWith('-')) refuse('is negative');
  if (/^[\d.]+$/.test(clean)) refuse('has no unit');

  let total = 0;
  let read = 0;
  for (const [part, amount, word = ''] of clean.matchAll(/(\d+(?:\.\d+)?|\.\d+)\s*([a-z]+)\s*/gy)) {
    total += Number(amount) * (UNITS.find(([name]) => name.test(word))?.[1] ?? refuse('has an unknown unit'));
    read += part.length;
  }
  if (read === 0 || read < clean.length) refuse('is not a duration');
  if (total > LONGEST) refuse('is too long');
  if (total < 1 && !zero) refuse('is zero');
  return Math.round(total);
}

export function formatDuration(ms: number): string {
  if (ms === NEVER) return 'Never';
  if (ms > 0 && ms < SECOND) return `${Math.round(ms)}ms`;
  const seconds = Math.max(0, Math.round(ms / SECOND));
  // Without a locale luxon asks Intl for one, which maps megabytes of ICU data.
  const parts = Duration.fromObject({ seconds }, { locale: 'en-US' }).shiftTo('hours', 'minutes', 'seconds');
  const text = (amount: number, unit: string): string => (amount ? `${amount}${unit}` : '');
  return text(parts.hours, 'h') + text(parts.minutes, 'm') + text(parts.seconds, 's') || '0s';
}

/** Reads an RFC 3339 time that a person typed. Without an offset it could mean any of 26 hours, so it is refused. */
export function parseTime(text: string): number {
  const clean = text.trim().toUpperCase().replace(' ', 'T');
  const time = DateTime.fromISO(clean, { zone: 'utc', locale: 'en-US' });
  if (time.isValid && /^\d{4}-\d\d-\d\dT.*(Z|[+-]\d\d:?\d\d)$/.test(clean)) return time.toMillis();
  throw new InvalidValue(`${JSON.stringify(text.slice(0, 64))} is not an RFC 3339 time such as 2030-01-31T09:00:00Z`);
}

/** To the second, as Kubernetes writes it. */
export function formatTime(time: number): string {
  return `${new Date(time).toISOString().slice(0, -5)}Z`;
}

/** The end of a sentence, with its leading space. Empty for what has no end. */
export const untilText = (until: number): string => (until === NEVER ? '' : ` until ${formatTime(until)}`);

/** A setting as typed: its value, or why it was refused. */
export type Typed = { value: number; error?: undefined } | { value?: undefined; error: string };

export function typed(parse: () => number): Typed {
  try {
    return { value: parse() };
  } catch (error) {
    if (error instanceof InvalidValue) return { error: error.message };
    throw error;
  }
}
