/** Safety guards that the simulation can take out of the source as it loads, to show that its checks notice. */
import { readFileSync } from 'node:fs';
import { registerHooks } from 'node:module';

interface Guard {
  file: string;
  text: string;
  without: string;
  /** What the checks must then find. */
  caughtAs: string;
}

const guard = (file: string, text: string, without: string, caughtAs: string): Guard => ({
  file,
  text,
  without,
  caughtAs,
});
const [ENGINE, ACT] = ['state-machines/src', 'controller/src/act'];

export const GUARDS: Record<string, Guard> = {
  'live-node-read': guard(
    `${ACT}/live-check.ts`,
    "feed.read(api, 'nodes', nodeName)",
    "{ metadata: { name: nodeName, resourceVersion: '0' } }",
    'deleted with no live check',
  ),
  'second-decision': guard(
    `${ACT}/repair.ts`,
    " || demand?.kind !== 'delete' || demand.grantedAt !== grantedAt",
    '',
    'deleted under',
  ),
  'live-pause-read': guard(`${ACT}/live-check.ts`, "feed.read(api, 'pause', PAUSE),", '', 'deleted under Paused'),
  'status-first': guard(
    `${ENGINE}/repair/step-claim.ts`,
    "facts.notice?.reason === 'TimeoutExceeded'",
    'true',
    'deleted before the status write',
  ),
  'slot-limit': guard(`${ENGINE}/repair/holds.ts`, 'free > 0 ||', 'true ||', 'over maxConcurrent'),
  'zone-outage': guard(`${ENGINE}/repair/holds.ts`, 'if (!isDown(count))', 'if (true)', 'under ZoneOutage'),
  'stale-watch': guard(`${ENGINE}/repair/engine.ts`, 'this.world.stale = why;', '', 'under StaleData'),
  'clock-distrust': guard(`${ENGINE}/repair/clock.ts`, 'Math.max(stamp, floor)', 'stamp', 'before its deadline'),
  'wake-up-timer': guard('controller/src/run/controller.ts', 'this.#wakeAt(this.engine.wakeAt);', '', 'left undone'),
  'reap-rate': guard(`${ENGINE}/reap/verdict.ts`, '>= policy.maxPerMinute', '>= Infinity', 'went over maxPerMinute'),
  'keep-for': guard(`${ENGINE}/repair/world.ts`, '(fault?.keepFor ?? 0)', '0', 'deleted before'),
};

/** Call before the controller is imported. */
export function removeGuard(name: string) {
  const { file, text, without } = GUARDS[name];
  const url = new URL(`../../packages/${file}`, import.meta.url);
  const parts = readFileSync(url, 'utf8').split(text);
  if (parts.length !== 2) throw new Error(`The guard ${name} has moved: packages/${file} must hold \`${text}\` once`);
  registerHooks({
    load(loading, context, next) {
      const loaded = next(loading, context);
      return loading === url.href ? { ...loaded, source: parts.join(without) } : loaded;
    },
  });
}
