import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { paths, poolObject, runDeadwood } from '../sandbox/index.ts';
import { useSandbox } from '../sandbox/vitest.ts';

const sandbox = useSandbox({ controllers: 'none', karpenterCrds: false });
const RUN = ['run', '--metrics-address', '127.0.0.1:0'];
const CRD_NAMES = { nodepools: 'nodepools.karpenter.sh', nodeclaims: 'nodeclaims.karpenter.sh' };

/** One line on stderr, so no stack trace, and nothing else. */
const refusal = (code: number, message: string) => ({
  code,
  stdout: '',
  stderr: expect.stringMatching(`^error: [^\\n]*${message}[^\\n]*\\n$`),
});

async function listener() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, address: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

describe.for([[RUN], [['install-field']]])('%j gives one clear message', ([args]) => {
  test("without Karpenter's CRDs", async () => {
    expect(await sandbox.runDeadwood(args)).toEqual(refusal(1, 'no CRD node\\w+.karpenter.sh.*Install Karpenter'));
  });

  test('with no configuration', async () => {
    expect(await runDeadwood(args)).toEqual(refusal(2, 'No cluster is configured. Pass --kubeconfig'));
  });

  test('for a bad kubeconfig', async () => {
    const kubeconfig = sandbox.writeFile('broken', 'clusters: [\n  token: secret');
    expect(await sandbox.runDeadwood(args, { kubeconfig })).toEqual(refusal(2, `the kubeconfig ${kubeconfig}`));
  });

  test('for a server that cannot be reached', async () => {
    const { server, address } = await listener();
    await once(server.close(), 'close');
    const kubeconfig = sandbox.kubeconfigFor({ token: 'any', server: `https://${address}` });
    expect(await runDeadwood(args, { kubeconfig })).toEqual(refusal(1, `Cannot reach the API server at .*${address}`));
  });

  test('for a token that the server refuses', async () => {
    const kubeconfig = sandbox.kubeconfigFor({ token: 'expired' });
    expect(await runDeadwood(args, { kubeconfig })).toEqual(refusal(1, 'credentials'));
  });

  test('for a missing permission', async () => {
    const { kubeconfig } = await sandbox.createUser('nobody', []);
    expect(await runDeadwood(args, { kubeconfig })).toEqual(refusal(1, 'A permission is missing: .*nobody.* Grant '));
  });
});

test.for<[string[], Record<string, string>, string]>([
  [['--warm-up', '20'], {}, '--warm-up.*has no unit; write a duration such as 90s'],
  [['--default-mode', 'maybe'], {}, '--default-mode.*Enforce, DryRun, Paused'],
  [['--metrics-address', '8080'], {}, '--metrics-address.*such as 127.0.0.1:8080'],
  [['--namespace', 'My Space'], {}, '--namespace.*Kubernetes name'],
  [['--bogus'], {}, "unknown option '--bogus'"],
  [['--dry-run', 'false'], {}, 'too many arguments'],
  [[], { DEADWOOD_WARM_UP: 'Never' }, 'DEADWOOD_WARM_UP.*not allowed here'],
  [[], { DEADWOOD_DRY_RUN: 'maybe' }, 'DEADWOOD_DRY_RUN must be true or false'],
  [[], { DEADWOOD_DRYRUN: 'true' }, 'DEADWOOD_DRYRUN .*Write DEADWOOD_DRY_RUN'],
  [[], { DEADWOOD_PODS: 'true', DEADWOOD_NO_PODS: 'true' }, 'DEADWOOD_NO_PODS and DEADWOOD_PODS contradict'],
])('run refuses %j with %j', async ([args, env, message]) => {
  expect(await runDeadwood([...RUN, ...args], { env })).toEqual(refusal(2, message));
});

describe("with Karpenter's stock CRDs", () => {
  beforeEach(() => sandbox.applyKarpenterCrds());

  const crds = () => Promise.all(Object.values(CRD_NAMES).map((name) => sandbox.api.get(paths.crds(name))));
  const specs = async () => (await crds()).map(({ spec }) => spec);
  const install = (...args: string[]) => sandbox.runDeadwood(['install-field', ...args]);
  const saying = (text: string) => ({ code: 0, stdout: expect.stringMatching(`^(node.*: ${text}\\n){2}`) });
  const admits = (unreachableTimeout: string) =>
    sandbox.api
      .create(`${paths.pools()}?dryRun=All&fieldValidation=Strict`, poolObject({ name: 'web', unreachableTimeout }))
      .then(Boolean, () => false);

  test('install-field adds the field once, and --remove leaves the CRDs as they were', async () => {
    const stock = await specs();
    expect(await install()).toMatchObject(saying('added unreachableTimeout'));
    for (const value of ['90s', '1h30m', '0h5m', 'Never']) await expect.poll(() => admits(value)).toBe(true);
    for (const value of ['300', '0s', '-5m', '1d', 'never', '']) expect(await admits(value), value).toBe(false);

    const patched = await specs();
    expect(await install()).toMatchObject(saying('unreachableTimeout is already there'));
    expect(await specs()).toEqual(patched);
    expect(await install('--remove')).toMatchObject(saying('removed unreachableTimeout'));
    expect(await install('--remove')).toMatchObject(saying('unreachableTimeout is already absent'));
    expect(await specs()).toEqual(stock);
  });

  test('the patches in deploy/field do with kubectl what install-field does', async () => {
    const stock = await specs();
    for (const [file, name] of Object.entries(CRD_NAMES)) {
      const patch = join(import.meta.dirname, `../../deploy/field/${file}.json`);
      await sandbox.kubectl('patch', 'crd', name, '--type=json', `--patch-file=${patch}`);
    }
    const byKubectl = await specs();
    await install('--remove');
    expect(await specs()).toEqual(stock);
    await install();
    expect(await specs()).toEqual(byKubectl);
  });

  test('run names the flag to change when its port is taken', async () => {
    const { server, address } = await listener();
    const { code, stderr } = await sandbox.runDeadwood(['run', '--metrics-address', address]);
    server.close();
    expect({ code, stdout: '', stderr }).toEqual(refusal(1, `${address}. Choose another --metrics-address`));
  });

  test('a controller that may only read names the permissions that it lacks', async () => {
    const reading = { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] };
    const controller = sandbox.startDeadwood(await sandbox.createUser('reader', [reading]));
    await expect
      .poll(() => controller.logs.find(({ missing }) => missing)?.missing)
      .toContain('delete nodeclaims.karpenter.sh');
  });

  test("a flag wins over its variable, and a Service's variables do no harm", async () => {
    const env = { DEADWOOD_DRY_RUN: 'off', DEADWOOD_NAMESPACE: 'lost', DEADWOOD_PORT: 'tcp://127.0.0.1:1' };
    const byVariable = sandbox.startDeadwood({ env: { ...env, DEADWOOD_NO_LEADER_ELECT: 'true' } });
    const byFlag = sandbox.startDeadwood({ env, args: ['--dry-run', '--namespace', 'default'] });
    const starting = ({ logs }: typeof byFlag) => logs.find(({ msg }) => msg === 'starting');
    await expect.poll(() => starting(byVariable)).toMatchObject({ dryRun: false, namespace: 'lost' });
    await expect.poll(() => starting(byFlag)).toMatchObject({ dryRun: true, namespace: 'default' });
    // No Lease could be made in a namespace that does not exist.
    await expect.poll(() => byVariable.metric('deadwood_leader')).toBe(1);
  });
});
