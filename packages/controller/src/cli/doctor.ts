import type { Command } from 'commander';
import { checkConfiguration } from '../doctor/configuration.ts';
import { fault, warning, type Finding } from '../doctor/finding.ts';
import { checkCrds, checkKarpenterRepair, checkLeader, checkRights, readWorkloads } from '../doctor/installation.ts';
import { Failure } from '../errors.ts';
import { ApiError, list, type Api } from '../kube/api.ts';
import { Client } from '../kube/client.ts';
import type { ClusterOptions } from '../kube/kubeconfig.ts';
import type { NodePool } from '../kube/objects.ts';
import { paths } from '../kube/paths.ts';
import { tryFindNamespace } from '../observe/namespace.ts';
import { readCluster } from '../snapshot/cluster.ts';
import { counted } from '../text.ts';
import { withNamespace } from './options.ts';
import { print } from './terminal.ts';

async function configuration(api: Api, namespace: string | undefined): Promise<Finding[]> {
  const at = Date.now();
  try {
    const { engine, notes } = await readCluster(api, { at, namespace, defaultMode: 'Enforce' });
    const gaps = notes.map((note) => warning(note, 'Run doctor as a user who may read that.'));
    return [...gaps, ...checkConfiguration(engine, await list<NodePool>(api, paths.pools()), at)];
  } catch (error) {
    if (!(error instanceof Failure) || error instanceof ApiError) throw error;
    return [fault('The configuration cannot be checked.', error.message)];
  }
}

async function doctor(options: ClusterOptions & { namespace?: string }): Promise<void> {
  const api = new Client(options);
  const findings = await checkCrds(api);
  const workloads = await readWorkloads(api);
  const ours = workloads?.find(
    ({ app, namespace }) => app === 'deadwood' && namespace === (options.namespace ?? namespace),
  );
  // If it cannot be told, the check of the configuration says why.
  const namespace = options.namespace ?? ours?.namespace ?? (await tryFindNamespace(api));
  findings.push(await checkLeader(api, namespace, ours), await checkRights(api, namespace ?? 'default', ours));
  findings.push(...(await configuration(api, namespace)), checkKarpenterRepair(workloads));

  for (const { level, what, fix } of findings) {
    print(
      `${(level === 'ok' ? level : level.toUpperCase()).padEnd(9)}${what}`,
      ...(fix ? [`${' '.repeat(9)}Fix: ${fix}`] : []),
    );
  }
  const count = (wanted: Finding['level']): number => findings.filter(({ level }) => level === wanted).length;
  print('', `${counted(count('fault'), 'fault')}, ${counted(count('warning'), 'warning')}.`);
  if (count('fault') > 0) process.exitCode = 1;
}

export function addDoctor(program: Command): void {
  withNamespace(
    program.command('doctor').description('check the installation, and print the fix for each fault'),
  ).action(doctor);
}
