import http from 'node:http';
import https from 'node:https';
import { SECOND } from '@deadwood/state-machines';
import { messageOf } from '../errors.ts';
import { ApiError } from './api.ts';
import { loadKubeconfig, type ClusterOptions } from './kubeconfig.ts';

/** Asking client-node reads files, and may run a plugin, so its answer is reused for this long. */
const REUSE_FOR = 30 * SECOND;

/** The TLS settings and headers of a request, from client-node. */
export class Credentials {
  readonly server: URL;
  readonly #options: ClusterOptions;
  readonly #agent: http.Agent;
  #config;
  #cached?: { at: number; options: Promise<https.RequestOptions> };

  constructor(options: ClusterOptions) {
    this.#options = options;
    this.#config = loadKubeconfig(options);
    this.server = new URL(this.#config.getCurrentCluster()?.server ?? '');
    // client-node's agent makes a new connection for each request, and a TLS handshake would make a repair late.
    const { Agent } = this.server.protocol === 'https:' ? https : http;
    this.#agent = new Agent({ keepAlive: true, maxFreeSockets: 16, timeout: 60 * SECOND });
  }

  get(): Promise<https.RequestOptions> {
    if (!this.#cached || performance.now() - this.#cached.at > REUSE_FOR) {
      this.#cached = { at: performance.now(), options: this.#ask() };
    }
    return this.#cached.options;
  }

  /** After a 401: a token may have been rotated since client-node last read it. */
  refresh(): void {
    const config = loadKubeconfig({ ...this.#options, context: this.#sameContext() });
    if (config.getCurrentCluster()?.server === this.#config.getCurrentCluster()?.server) this.#config = config;
    this.#cached = undefined;
  }

  /** After a timeout: if the peer vanished without a word, each idle connection would cost another. */
  dropIdleConnections(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }

  close(): void {
    this.#agent.destroy();
  }

  /** Someone may have run `kubectl config use-context` meanwhile. */
  #sameContext(): string | undefined {
    return this.#config.currentContext === 'inClusterContext' ? undefined : this.#config.currentContext;
  }

  async #ask(): Promise<https.RequestOptions> {
    const options: https.RequestOptions = {};
    const cluster = this.#config.getCurrentCluster();
    // client-node refuses plain HTTP, as `kubectl proxy` serves it, unless verification is off.
    if (this.server.protocol === 'http:') Object.assign(cluster ?? {}, { skipTLSVerify: true });
    try {
      await this.#config.applyToHTTPSOptions(options);
    } catch (error) {
      this.#cached = undefined;
      throw new ApiError(401, `Cannot get credentials for ${this.server.origin}: ${messageOf(error).trim()}`);
    }
    const headers = { ...options.headers } as Record<string, string>;
    if (headers.Authorization) headers.Authorization = headers.Authorization.trim();
    return { ...options, headers, agent: cluster?.proxyUrl ? options.agent : this.#agent };
  }
}
