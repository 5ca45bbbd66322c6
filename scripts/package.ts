/**
 * Builds a bare clone, with nothing but Node and npm: for an install from a git URL, as the `prepare` script, and for
 * the image. Where pnpm has installed the libraries it builds nothing, since every `pnpm install` runs `prepare` too.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const root = join(import.meta.dirname, '..');

function run(command: string, ...args: string[]): void {
  // `npm install --global` hands that setting down to its scripts, and pnpm would obey it.
  const env = { ...process.env, npm_config_global: undefined, npm_config_location: undefined };
  execFileSync(command, args, { cwd: root, env, stdio: ['ignore', 'inherit', 'inherit'] });
}

function installLibraries(): void {
  const pinned = /^pnpm=(.+)$/m.exec(readFileSync(join(root, 'scripts/toolchain.txt'), 'utf8'))?.[1];
  const install = ['install', '--frozen-lockfile', '--ignore-scripts', '--prod=false'];
  // What npm installed follows no lockfile, and lacks the workspaces' libraries.
  rmSync(join(root, 'node_modules'), { recursive: true, force: true });
  if (String(spawnSync('pnpm', ['--version']).stdout).trim() === pinned) run('pnpm', ...install);
  else run('npx', '--yes', `pnpm@${pinned}`, ...install);
}

/**
 * To prepare a git URL, `npm install --global` runs a second npm in a temporary clone. That one is global too, so it
 * replaces the package's folder with a link to the clone, which is then deleted. When the first npm runs us in its
 * turn, the folder is put back for it to unpack into.
 */
function undoLinkToClone(): void {
  const { npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: inSecondNpm } = process.env;
  if (!prefix || inSecondNpm || !basename(root).startsWith('git-clone')) return;
  const folder = join(prefix, 'lib/node_modules/deadwood');
  if (!existsSync(folder) || !lstatSync(folder).isSymbolicLink() || realpathSync(folder) !== root) return;
  unlinkSync(folder);
  mkdirSync(folder);
}

if (!existsSync(join(root, 'node_modules/.pnpm'))) {
  installLibraries();
  run(process.execPath, 'scripts/build.ts');
}
undoLinkToClone();
