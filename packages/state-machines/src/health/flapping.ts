/** A node that is never NotReady for long, but often. */
import { HOUR, NEVER, SECOND } from '../duration.ts';
import type { Delivery } from '../facts.ts';
import { LEDGER_BOUNDS, type Flaps } from '../ledger/ledger.ts';
import type { RepairSettings } from '../policy.ts';
import type { MutableNode, NodeEntry } from '../world/world.ts';
import { READY } from './clock.ts';

type Periods = Flaps['periods'];
type Setting = RepairSettings['flapping'];

/** Without the setting, so many periods in an hour get an Event. */
const PERIODS_TO_REPORT = 3;

/**
 * Keeps the list short by joining the two closest periods. The joined one is dated early, so it never stays in the
 * window longer than its parts.
 */
function bounded(periods: Periods): Periods {
  if (periods.length <= LEDGER_BOUNDS.periods) return periods;
  const spans = periods.slice(1).map(([end], index) => end - (periods[index]?.[0] ?? 0) + (periods[index]?.[1] ?? 0));
  const index = spans.indexOf(Math.min(...spans));
  const [[end, length] = [0, 0], [, more] = [0, 0]] = periods.slice(index);
  return periods.toSpliced(index, 2, [end + more, length + more]);
}

/**
 * When the node recovered, by the cluster's timestamps, as a watch can deliver that late. A stamp from before the
 * period began is ignored.
 */
function stampedEnd(node: NodeEntry, now: number): number | undefined {
  const { facts, clocks, periodFrom = NEVER, recoveryWrittenAt = NEVER } = node;
  // Timestamps are cut to the second.
  const stamp = (facts.ready?.since ?? now) + SECOND;
  const end = Math.min(recoveryWrittenAt + SECOND, periodFrom < stamp ? stamp : NEVER);
  return clocks?.has(READY) !== true && end < now ? end : undefined;
}

/** What the present period adds until then. A standby may have taken the same period from the ledger already. */
function addedUntil({ flaps, periodFrom = NEVER }: NodeEntry, end: number): number {
  return Math.max(0, end - Math.max(periodFrom, flaps?.periods.at(-1)?.[0] ?? -Infinity));
}

/** A list or a live read does not show how often the node was Ready meanwhile, so a period that ends in one is dropped. */
export function noteRecovery(node: MutableNode, delivery: Delivery, writtenAt: number | undefined): void {
  node.recoveryWrittenAt = writtenAt;
  if (delivery === 'listed') node.periodFrom = undefined;
}

/**
 * Begins, drops or ends the node's present period. One that an outage or a step of ours explains is dropped, and so is
 * one that ended while the watches were down, if the node cannot say when.
 */
export function trackPeriod(node: MutableNode, excused: boolean, watching: boolean, now: number): void {
  const start = node.clocks?.get(READY)?.start;
  if (start !== undefined && excused) node.periodFrom = NEVER;
  else if (start !== undefined)
    node.periodFrom = node.periodFrom === NEVER ? now : Math.max(start, node.periodFrom ?? start);
  else {
    const end = stampedEnd(node, now) ?? (watching ? now : undefined);
    const length = end === undefined || excused ? 0 : addedUntil(node, end);
    node.periodFrom = undefined;
    if (end !== undefined && length > 0)
      node.flaps = { ...node.flaps, periods: bounded([...(node.flaps?.periods ?? []), [end, length]]) };
  }
}

/** Takes all time before `at` out of the count, also from a period that began before it and ends later. */
export function forgetBefore(node: MutableNode, at: number): void {
  const { flaps, periodFrom } = node;
  if (periodFrom !== undefined) node.periodFrom = Math.max(periodFrom, at);
  const isEarlier = (flaps?.since ?? NEVER) < at || flaps?.periods.some(([end, length]) => end - length < at);
  if (!flaps || !isEarlier) return;
  const later = flaps.periods.filter(([end]) => end > at);
  node.flaps = { periods: later.map(([end, length]) => [end, Math.min(length, end - at)]) };
}

export function recentFlaps(flaps: Flaps | undefined, setting: Setting, now: number): Flaps | undefined {
  const periods = flaps?.periods.filter(([end]) => end > now - Math.max(HOUR, setting?.window ?? 0)) ?? [];
  return periods.length > 0 || flaps?.since !== undefined ? { ...flaps, periods } : undefined;
}

function totalWithin(node: NodeEntry, window: number, now: number): number {
  const until = stampedEnd(node, now) ?? now;
  const periods: Periods = [...(node.flaps?.periods ?? []), [until, addedUntil(node, until)]];
  return periods.reduce((sum, [end, length]) => sum + Math.max(0, Math.min(length, end - (now - window))), 0);
}

/** Notes whether the periods are a fault now, and gives the time from which its timeout counts. */
export function flappingSince(node: MutableNode, setting: Setting, now: number): number | undefined {
  const isFault = setting !== undefined && totalWithin(node, setting.window, now) >= setting.timeout;
  const since = isFault ? (node.flaps?.since ?? now - setting.timeout) : undefined;
  node.flaps = recentFlaps(
    since !== undefined || node.flaps ? { periods: [], ...node.flaps, since } : undefined,
    setting,
    now,
  );
  return since;
}

/** The earliest time at which the total can cross the timeout. */
export function flappingChangesAt(node: NodeEntry, setting: Setting, now: number): number {
  if (!setting || (!node.flaps && node.periodFrom === undefined)) return NEVER;
  const excess = totalWithin(node, setting.window, now) - setting.timeout;
  if (excess < 0) return (node.periodFrom ?? NEVER) === NEVER ? NEVER : now + Math.max(-excess, SECOND / 10);
  const [end = now, length = 0] = node.flaps?.periods.find(([end]) => end > now - setting.window) ?? [];
  return Math.max(now + excess + SECOND, node.periodFrom === undefined ? end - length + setting.window : now);
}

/** The periods of the last hour, if they call for the Event NodeFlapping. */
export function periodsToReport({ flaps }: NodeEntry, now: number): Periods | undefined {
  const periods = flaps?.periods.filter(([end]) => end > now - HOUR) ?? [];
  return periods.length >= PERIODS_TO_REPORT && now >= (flaps?.saidAt ?? -Infinity) + HOUR ? periods : undefined;
}

/** How often the node has been NotReady within the window, the present time included. */
export function timesNotReady({ flaps, clocks }: NodeEntry, window: number, now: number): number {
  return (flaps?.periods.filter(([end]) => end > now - window).length ?? 0) + Number(clocks?.has(READY) === true);
}
