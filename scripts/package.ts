/**
 * Builds a bare clone, with nothing but Node and npm: for an install from a git URL, as the `prepare` script, and for
 * the image. Where pnpm has installed the libraries it does nothing, since every `pnpm install` runs `prepare` too.
 */
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');

function run(command: string, ...args: string[]): void {
  // `npm install --global` hands that setting down to its scripts, and pnpm would obey it.
  const env = { ...process.env, npm_config_global: undefined, npm_config_location: undefined };
  execFileSync(command, args, { cwd: root, env, stdio: ['ignore', 'inherit', 'inherit'] });
}

if (!existsSync(join(root, 'node_modules/.pnpm'))) {
  const version = /^pnpm=(.+)$/m.exec(readFileSync(join(root, 'scripts/toolchain.txt'), 'utf8'))?.[1];
  // What npm installed follows no lockfile, and lacks the workspaces' libraries.
  rmSync(join(root, 'node_modules'), { recursive: true, force: true });
  run('npx', '--yes', `pnpm@${version}`, 'install', '--frozen-lockfile', '--ignore-scripts');
  run(process.execPath, 'scripts/build.ts');
}
