import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { COMPILE_CACHE, type Env, type RunOptions, Scope, scopeOf } from './scope.ts';

export const DEADWOOD_BIN = join(import.meta.dirname, '../../bin/deadwood');

export type Deadwood = ReturnType<typeof startDeadwood>;
export type RunDeadwoodOptions = RunOptions & { kubeconfig?: string };
export type StartDeadwoodOptions = { kubeconfig: string; args?: string[]; env?: Env };

const environment = (kubeconfig?: string, env?: Env) => ({
  KUBECONFIG: kubeconfig,
  DEADWOOD_UI_ADDRESS: 'off',
  ...env,
});

/** Runs one command to its end. Without `kubeconfig` it has no cluster at all. */
export async function runDeadwood(args: string[], { kubeconfig, env, ...options }: RunDeadwoodOptions = {}) {
  const shared = scopeOf(kubeconfig);
  const scope = shared ?? new Scope(COMPILE_CACHE);
  try {
    return await scope.run(DEADWOOD_BIN, args, { ...options, env: environment(kubeconfig, env) });
  } finally {
    if (!shared) await scope.close();
  }
}

/** The sum of a metric's series that carry these labels; 0 where there is none. */
export function metricValue(exposition: string, name: string, labels: Record<string, string> = {}) {
  const wanted = Object.entries(labels).map(([key, value]) => `${key}=${JSON.stringify(value)}`);
  let sum = 0;
  for (const [, series, labelText = '', value] of exposition.matchAll(/^([\w:]+)(?:\{(.*)\})? (\S+)/gm)) {
    const present: string[] = labelText.match(/\w+="(?:[^"\\]|\\.)*"/g) ?? [];
    if (series === name && wanted.every((pair) => present.includes(pair))) sum += Number(value);
  }
  return sum;
}

const started = new WeakMap<Scope, Deadwood[]>();

/** The controllers that were started with one of this scope's kubeconfigs. */
export function controllersOf(scope: Scope): Deadwood[] {
  if (!started.has(scope)) started.set(scope, []);
  return started.get(scope)!;
}

/** Starts the controller. It ends with the sandbox that made its kubeconfig. */
export function startDeadwood({ kubeconfig, args = [], env }: StartDeadwoodOptions) {
  const shared = scopeOf(kubeconfig);
  const scope = shared ?? new Scope();
  const defaults = ['run', '--warm-up', '0s', '--log-format', 'json', '--metrics-address', '127.0.0.1:0'];
  const child = scope.spawn(DEADWOOD_BIN, [...defaults, ...args], { env: environment(kubeconfig, env) });
  const exited = child.exited.finally(() => shared ?? scope.close());

  const logs: any[] = [];
  for (const input of [child.subprocess.stdout, child.subprocess.stderr]) {
    createInterface({ input }).on('line', (line) => {
      try {
        logs.push(JSON.parse(line));
      } catch {
        // Lines that are not JSON are still in output().
      }
    });
  }
  function urlOf(msg: string) {
    const address = logs.find((line) => line.msg === msg)?.address;
    return address && `http://${address.replace('http://', '')}`;
  }
  async function get(path: string) {
    const url = await child.until('the metrics address', () => urlOf('serving metrics'));
    return fetch(url + path, { signal: AbortSignal.timeout(20_000) });
  }
  const metrics = async () => (await get('/metrics')).text();

  const controller = {
    pid: child.pid,
    logs,
    exited,
    output: child.output,
    get,
    metrics,
    metric: async (name: string, labels?: Record<string, string>) => metricValue(await metrics(), name, labels),
    get running() {
      return child.running;
    },
    get metricsUrl(): string | undefined {
      return urlOf('serving metrics');
    },
    /** Set once the visualizer is served, which takes `--ui-address 127.0.0.1:0`. */
    get ui(): string | undefined {
      return urlOf('serving the visualizer');
    },
    async ready(timeout?: number) {
      await child.until('the controller to be ready', async () => (await get('/readyz')).ok, timeout);
    },
    /** Sends SIGTERM and gives the exit code; null if it had to be killed after 30 s. */
    async stop() {
      const timer = setTimeout(() => void child.kill(), 30_000);
      await child.kill('SIGTERM');
      clearTimeout(timer);
      return exited;
    },
    async kill() {
      await child.kill();
      await exited;
    },
  };
  const registry: unknown[] = controllersOf(scope);
  registry.push(controller);
  return controller;
}
