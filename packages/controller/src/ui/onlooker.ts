/** For `deadwood ui`: a controller that never leads, and so only reads. */
import { SECOND, type EngineOptions } from '@deadwood/state-machines';
import { hasStatus, type Request, type WatchApi } from '../kube/api.ts';
import { tryFindNamespace } from '../observe/namespace.ts';
import type { Log } from '../report/log.ts';
import { Metrics } from '../report/metrics.ts';
import { Controller } from '../run/controller.ts';
import { preflight } from '../run/preflight.ts';
import { startWatches } from '../run/watches.ts';
import { realTime, sleep } from '../time.ts';
import { liveSubject, type Subject } from './subject.ts';

const WATCH_TIMEOUT = 30 * SECOND;
const DISPENSABLE = /\/(configmaps|pods|repairpolicies|podreappolicies)\?/;

/** Shows what the reader may not read as empty, with a note. Otherwise every overdue node would be held as StaleData. */
function forgiving(api: WatchApi, notes: Set<string>): WatchApi {
  function forgive(path: string, error: unknown): void {
    const resource = DISPENSABLE.exec(path)?.[1];
    if (!resource || !hasStatus(error, 403)) throw error;
    notes.add(`You may not list and watch ${resource}, so the controller may decide otherwise.`);
  }
  return {
    request: <Reply>(request: Request) =>
      api.request<Reply>(request).catch((error: unknown) => {
        forgive(request.path, error);
        return { items: [], metadata: {} } as Reply;
      }),
    watch: (watch) =>
      api.watch(watch).catch((error: unknown) => {
        forgive(watch.path, error);
        watch.onOpen();
        return sleep(realTime, WATCH_TIMEOUT, watch.signal);
      }),
  };
}

export async function lookOn(
  client: WatchApi,
  options: EngineOptions,
  log: Log,
  signal: AbortSignal,
): Promise<Subject> {
  await preflight(client);
  const notes = new Set<string>();
  const namespace =
    options.namespace ??
    (await tryFindNamespace(client, (why) => notes.add(`The pause switch and the ledger may be missing. ${why}`)));
  const api = forgiving(client, notes);
  const controller = new Controller({
    ...options,
    ...{ api, log, time: realTime, counters: new Metrics().counters, identity: 'ui', timeLeft: () => 0 },
    namespace: namespace ?? 'default',
    // It was not there when the faults began, so it goes by their timestamps, as plan does.
    trustTimestamps: true,
  });
  startWatches(controller, { api, log, signal, time: realTime, pods: true, warmUp: 0, watchTimeout: WATCH_TIMEOUT });
  return liveSubject(controller, 'read-only', notes);
}
