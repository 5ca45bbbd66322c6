import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { VERSION } from '@deadwood/controller/version';
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from './cluster.ts';
import { ROOT } from './container.ts';
import { poolsOn } from './pools.ts';

const cluster = useCluster({ controllers: 'none', standIn: false });
const { pool, die, repaired } = poolsOn(cluster);
const SLOW = 600_000;

/** With the user's own settings and caches for npm and pnpm, so that nothing is downloaded anew. */
async function succeed(cwd: string, command: string, ...args: string[]) {
  const env = { ...process.env, npm_config_update_notifier: 'false', MAKEFLAGS: undefined };
  const { code, stdout, stderr } = await cluster.run(command, args, { cwd, env, timeout: SLOW });
  expect(code, stdout + stderr).toBe(0);
}

/** `--old-file` spares dist/, from which other tests are running. */
async function tarball() {
  await succeed(ROOT, 'make', '--old-file=build', 'package', `DEST=${cluster.dir}`);
  return join(cluster.dir, `deadwood-${VERSION}.tgz`);
}

/** Of the files as they are now, committed or not. */
async function gitUrl() {
  const repository = join(cluster.dir, 'repository');
  const made = ['.git', '.toolchain', 'node_modules', 'bin', 'dist'];
  cpSync(ROOT, repository, { recursive: true, filter: (path) => path === ROOT || !made.includes(basename(path)) });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '--message', 'All']]) {
    expect(await cluster.run('git', args, { cwd: repository })).toMatchObject({ code: 0 });
  }
  return `git+file://${repository}`;
}

describe.each([
  ['tarball', tarball],
  ['git-url', gitUrl],
])('installed from a %s', (name, source) => {
  const prefix = () => join(cluster.dir, name);
  const deadwood = () => join(prefix(), 'bin/deadwood');
  beforeAll(async () => {
    await succeed(cluster.dir, 'npm', 'install', '--global', '--no-audit', '--prefix', prefix(), await source());
  }, SLOW);

  test('it holds the build, and no source or library', () => {
    const files = readdirSync(join(prefix(), 'lib/node_modules/deadwood'));
    expect(files.sort()).toEqual(['LICENSE', 'README.md', 'bin', 'dist', 'package.json']);
  });

  test('it repairs a node and serves the visualizer', async () => {
    const [{ node, claim }] = await pool(name, { unreachableTimeout: '1m' });
    await die(node);
    const addresses = ['--metrics-address=127.0.0.1:0', '--ui-address=127.0.0.1:0'];
    const args = ['run', '--kubeconfig', cluster.kubeconfig, '--warm-up=0s', ...addresses];
    const controller = cluster.spawn(deadwood(), args, { cwd: cluster.dir });
    try {
      const served = () =>
        /"address":"(?:http:\/\/)?([\d.:]+)/.exec(
          /.*serving the visualizer.*/.exec(controller.output())?.[0] ?? '',
        )?.[1];
      const url = `http://${await controller.until('the visualizer', served)}`;
      await repaired(claim);
      const page = await (await fetch(url)).text();
      const links = [...page.matchAll(/(?:src|href)="([^"#:]+)"/g)].map(([, link]) => new URL(link, url));
      expect(links.filter(({ pathname }) => pathname.endsWith('.js'))).not.toEqual([]);
      for (const link of links) expect((await fetch(link, { method: 'HEAD' })).status, link.href).toBe(200);
    } finally {
      await controller.kill('SIGTERM');
    }
  });

  test('it answers as kubectl deadwood', async () => {
    const env = { PATH: `${prefix()}/bin:${process.env.PATH}` };
    expect(await cluster.run('kubectl', ['deadwood', '--version'], { env })).toMatchObject({ stdout: `${VERSION}\n` });
  });

  test.each(['v22.12.0', 'v8.17.0', 'none'])(
    'where the Node on PATH is %s, it says so in one line',
    async (version) => {
      const PATH = join(prefix(), version);
      mkdirSync(PATH);
      for (const program of ['dirname', 'readlink']) symlinkSync(`/usr/bin/${program}`, join(PATH, program));
      if (version !== 'none') {
        writeFileSync(join(PATH, 'node'), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
      }
      const stderr = `deadwood needs Node 24 or later, but PATH has ${version}.\n`;
      expect(await cluster.run(deadwood(), ['plan'], { env: { PATH } })).toEqual({ code: 1, stdout: '', stderr });
    },
  );
});

test('the bundle is ASCII, since V8 keeps the source and one wide character would double it', () => {
  expect(readFileSync(join(ROOT, 'dist/deadwood.cjs'), 'utf8').match(/.{0,40}\P{ASCII}/gu)).toBeNull();
});
