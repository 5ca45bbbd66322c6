/** Finds the cluster by kubectl's rules. client-node's own loader ends on localhost:8080, and ignores tokenFile. */
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { newClusters, newContexts, newUsers } from '@kubernetes/client-node/dist/config_types.js';
import { loadAll } from 'js-yaml';
import { messageOf, UsageError } from '../errors.ts';
import { decodeText } from '../text.ts';

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
}

interface File {
  clusters?: unknown;
  contexts?: unknown;
  users?: { user?: { tokenFile?: string } }[];
  'current-context'?: string;
}

const POD_NAMESPACE = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

export function podNamespace(): string | undefined {
  const inPod = process.env.KUBERNETES_SERVICE_HOST && existsSync(POD_NAMESPACE);
  return inPod ? readFileSync(POD_NAMESPACE, 'utf8').trim() : undefined;
}

function readFile(path: string): KubeConfig {
  try {
    const file = (loadAll(decodeText(readFileSync(path)))[0] ?? {}) as File;
    if (typeof file !== 'object') throw new Error('it is not a kubeconfig');
    const config = new KubeConfig();
    const users = newUsers(file.users).map((user, index) => {
      const tokenFile = file.users?.[index]?.user?.tokenFile;
      const exec = user.exec as { command?: string } | undefined;
      if (exec?.command?.includes('/')) exec.command = resolve(dirname(path), exec.command);
      if (!tokenFile) return user;
      const authProvider = { name: 'tokenFile', config: { tokenFile: resolve(dirname(path), tokenFile) } };
      return { ...user, token: undefined, authProvider };
    });
    const [clusters, contexts] = [newClusters(file.clusters), newContexts(file.contexts)];
    config.loadFromOptions({ clusters, contexts, users, currentContext: file['current-context'] ?? '' });
    config.makePathsAbsolute(dirname(path));
    return config;
  } catch (error) {
    // The rest of a YAML error quotes the file, which holds secrets.
    throw new UsageError(`Cannot read the kubeconfig ${path}: ${messageOf(error).split('\n')[0]}`);
  }
}

export function loadKubeconfig({ kubeconfig, context }: ClusterOptions): KubeConfig {
  const listed = process.env.KUBECONFIG?.split(delimiter).filter(Boolean) ?? [];
  const candidates = listed.length > 0 ? listed : [join(homedir(), '.kube', 'config')];
  const paths = kubeconfig ? [kubeconfig] : candidates.filter((path) => existsSync(path));
  const config = new KubeConfig();
  if (paths.length === 0) {
    if (listed.length > 0) throw new UsageError(`KUBECONFIG names ${listed.join(', ')}, which does not exist.`);
    if (context || !podNamespace()) {
      throw new UsageError('No cluster is configured. Pass --kubeconfig, set KUBECONFIG or create ~/.kube/config.');
    }
    config.loadFromCluster();
    return config;
  }

  // Lookups take the first entry of a name, so the first file wins.
  const files = paths.map(readFile);
  config.loadFromOptions({
    clusters: files.flatMap(({ clusters }) => clusters),
    contexts: files.flatMap(({ contexts }) => contexts),
    users: files.flatMap(({ users }) => users),
    currentContext: context ?? files.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  const [where, name] = [`The kubeconfig ${paths.join(', ')}`, config.currentContext];
  if (!name) throw new UsageError(`${where} has no current context. Pass --context.`);
  if (!config.getContextObject(name)) throw new UsageError(`${where} has no context "${name}".`);
  const server = config.getCurrentCluster()?.server;
  if (!server || !/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new UsageError(`${where} gives context "${name}" no server such as https://host:6443.`);
  }
  return config;
}
