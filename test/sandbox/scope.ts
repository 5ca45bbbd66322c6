import { spawn } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Hopeless, until } from './time.ts';

export type Env = Record<string, string | undefined>;
export type Child = ReturnType<Scope['spawn']>;
export type RunOptions = { env?: Env; stdin?: string | Uint8Array; cwd?: string; timeout?: number };

const open = new Map<string, Scope>();

/** The scope whose folder holds this file. */
export const scopeOf = (file?: string) => (file ? open.get(dirname(file)) : undefined);

/** Most of a short Node program's CPU time is spent on compiling it. */
export const COMPILE_CACHE = { NODE_COMPILE_CACHE: join(import.meta.dirname, '../../node_modules/.cache/compiled') };

/** Owns a temporary folder and some processes. A watchdog removes both if this process ends before `close`. */
export class Scope {
  readonly dir = mkdtempSync(join(tmpdir(), 'deadwood-sandbox-'));
  readonly #running = new Set<{ kill(): Promise<unknown> }>();
  readonly #watchdog = spawn(process.execPath, [join(import.meta.dirname, 'watchdog.ts'), this.dir], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: COMPILE_CACHE,
  });
  readonly #swept = new Promise((resolve) => this.#watchdog.once('exit', resolve));
  readonly #env: Env;
  #files = 0;

  /** Every child gets `env`. */
  constructor(env: Env = {}) {
    this.#env = env;
    this.#watchdog.stdin.on('error', () => {});
    open.set(this.dir, this);
  }

  get watchdogPid() {
    return this.#watchdog.pid!;
  }

  /** Writes a new file, with a name of its own that ends in `name`. */
  write(name: string, content: string | Uint8Array) {
    const path = join(this.dir, `${++this.#files}-${name}`);
    writeFileSync(path, content, { mode: 0o600 });
    return path;
  }

  /** Only PATH is inherited, so no child can find an ambient cluster or proxy. */
  spawn(command: string, args: string[], { env, stdin, cwd }: RunOptions = {}) {
    if (!open.has(this.dir)) throw new Error(`Cannot start ${command}: the sandbox has stopped`);
    // In a group of its own, so that Ctrl-C reaches only the parent.
    const subprocess = spawn(command, args, {
      detached: true,
      cwd,
      env: { PATH: process.env.PATH, HOME: this.dir, TMPDIR: this.dir, NO_COLOR: '1', ...this.#env, ...env },
    });
    const pid = subprocess.pid;
    if (pid) this.#watchdog.stdin.write(`+${pid}\n`);
    let tail = '';
    const keep = (text: string) => void (tail = (tail + text).slice(-200_000));
    subprocess.stdout.setEncoding('utf8').on('data', keep);
    subprocess.stderr.setEncoding('utf8').on('data', keep);
    subprocess.stdin.on('error', () => {}).end(stdin);
    subprocess.on('error', (error) => keep(`${error.message}. Run this through make, which provides the programs.`));

    const child = {
      pid: pid!,
      subprocess,
      running: true,
      /** The exit code, or null after death by a signal. */
      exited: new Promise<number | null>((resolve) =>
        subprocess.once('close', (code) => {
          child.running = false;
          this.#running.delete(child);
          if (pid) this.#watchdog.stdin.write(`-${pid}\n`);
          resolve(code);
        }),
      ),
      output: () => tail,
      kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
        try {
          if (pid && child.running) process.kill(-pid, signal);
        } catch {
          // It has already gone.
        }
        return child.exited;
      },
      /** Like `until`, but gives up as soon as the process has ended. */
      until<T>(what: string, check: () => T | Promise<T>, timeout = 90_000) {
        const whileRunning = () => {
          if (!child.running) throw new Hopeless(`${command} ended while we waited for ${what}:\n${tail.slice(-3000)}`);
          return check();
        };
        return until(what, whileRunning, { timeout });
      },
    };
    this.#running.add(child);
    return child;
  }

  /** Runs a command to its end. */
  async run(command: string, args: string[], { timeout = 90_000, ...options }: RunOptions = {}) {
    const child = this.spawn(command, args, options);
    let stdout = '';
    let stderr = '';
    let late = false;
    child.subprocess.stdout.on('data', (text) => (stdout += text));
    child.subprocess.stderr.on('data', (text) => (stderr += text));
    const timer = setTimeout(() => {
      late = true;
      void child.kill();
    }, timeout);
    const code = await child.exited;
    clearTimeout(timer);
    if (!child.pid) throw new Error(child.output());
    if (late) throw new Error(`${command} ${args.join(' ')} ran for over ${timeout / 1000}s:\n${child.output()}`);
    return { code, stdout, stderr };
  }

  async close() {
    open.delete(this.dir);
    await Promise.all([...this.#running].map((child) => child.kill()));
    this.#watchdog.stdin.end();
    await this.#swept;
  }
}
