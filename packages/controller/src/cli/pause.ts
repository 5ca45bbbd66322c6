import { formatTime, NEVER } from '@deadwood/state-machines';
import type { Command } from 'commander';
import { Failure, UsageError } from '../errors.ts';
import { find, retryConflicts, unless, type Api } from '../kube/api.ts';
import { Client } from '../kube/client.ts';
import type { ClusterOptions } from '../kube/kubeconfig.ts';
import type { ConfigMap } from '../kube/objects.ts';
import { paths } from '../kube/paths.ts';
import { PAUSE } from '../names.ts';
import { findNamespace } from '../observe/namespace.ts';
import { describePause, pauseFacts, pauseKey } from '../observe/pause.ts';
import { poolNames } from '../observe/pool-names.ts';
import { duration, objectName, option, withNamespace } from './options.ts';
import { print, printError } from './terminal.ts';

interface Options extends ClusterOptions {
  namespace?: string;
  nodepool?: string;
  for?: number;
}

type Data = Record<string, string>;

/** An empty ConfigMap would pause everything, so with its last key it goes too. */
function editPause(api: Api, namespace: string, edit: (data: Data) => Data): Promise<ConfigMap | undefined> {
  const path = paths.configMaps(namespace, PAUSE);
  return retryConflicts(async () => {
    const before = await find<ConfigMap>(api, path);
    const isBare = before && Object.keys(before.data ?? {}).length === 0;
    const data = edit(isBare ? { [pauseKey(undefined)]: 'true' } : { ...before?.data });
    const body = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: PAUSE }, ...before, data };
    if (Object.keys(data).length > 0) {
      return api.request<ConfigMap>(
        before ? { method: 'PUT', path, body } : { method: 'POST', path: paths.configMaps(namespace), body },
      );
    }
    const preconditions = { resourceVersion: before?.metadata.resourceVersion };
    if (before) await unless([404], api.request({ method: 'DELETE', path, body: { preconditions } }));
    return undefined;
  });
}

async function namespaceFor(api: Api, options: Options): Promise<string> {
  const namespace = options.namespace ?? (await findNamespace(api));
  if (!namespace)
    printError(
      'warning: Deadwood was not found in this cluster, so the namespace default is used. Pass --namespace if it runs elsewhere.',
    );
  return namespace ?? 'default';
}

/** A mistyped name would pause nothing, and look as if it had. */
async function checkPool(api: Api, name: string): Promise<void> {
  const names = await poolNames(api);
  if (names && !names.includes(name))
    throw new UsageError(`There is no NodePool ${name}. Nothing was paused. The pools are: ${names.join(', ')}.`);
}

async function pause(options: Options): Promise<void> {
  const api = new Client(options);
  if (options.nodepool) await checkPool(api, options.nodepool);
  const namespace = await namespaceFor(api, options);
  const until = Date.now() + (options.for ?? NEVER);
  const value = until === NEVER ? 'true' : formatTime(until + 999);
  const map = await editPause(api, namespace, (data) => ({ ...data, [pauseKey(options.nodepool)]: value }));
  print(...describePause(pauseFacts(map), Date.now()), `To go on: deadwood resume --namespace ${namespace}`);
}

async function resume(options: Options): Promise<void> {
  const api = new Client(options);
  const { nodepool } = options;
  const others = (data: Data): Data =>
    Object.fromEntries(Object.entries(data).filter(([key]) => nodepool && key !== pauseKey(nodepool)));
  const left = pauseFacts(await editPause(api, await namespaceFor(api, options), others));
  if (Date.now() < (left.all ?? 0))
    throw new Failure(
      `NodePool ${nodepool} is still paused, as all pools are. Run deadwood resume without --nodepool.`,
    );
  const lines = describePause(left, Date.now());
  print(...(lines.length > 0 ? [`NodePool ${nodepool} is not paused.`, ...lines] : ['Nothing is paused.']));
}

export function addPause(program: Command): void {
  withNamespace(program.command('pause').description('stop every repair, drain and reap'))
    .addOption(option('--nodepool <name>', 'only in this pool', objectName))
    .addOption(option('--for <duration>', 'and go on by itself after this long', duration({ never: false })))
    .action(pause);
  withNamespace(program.command('resume').description('lift every pause'))
    .addOption(option('--nodepool <name>', "only this pool's", objectName))
    .action(resume);
}
