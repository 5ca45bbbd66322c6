import type { IncomingMessage } from 'node:http';
import { Agent, request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathOf } from './paths.ts';
import { until } from './time.ts';

export class ApiError extends Error {
  readonly status: number;

  constructor(what: string, status: number, body: string) {
    super(`${what}: ${status} ${body.slice(0, 2000)}`);
    this.status = status;
  }
}

/** For `.catch()`: turns these statuses into undefined. */
export const tolerate =
  (...statuses: number[]) =>
  (error: unknown) => {
    if (!(error instanceof ApiError && statuses.includes(error.status))) throw error;
    return undefined;
  };

export type Watch = ReturnType<Api['watch']>;
const withQuery = (path: string, query: string) => `${path}${path.includes('?') ? '&' : '?'}${query}`;
const keyOf = ({ metadata }: any) => (metadata.namespace ? `${metadata.namespace}/${metadata.name}` : metadata.name);

/** A client on raw paths and plain JSON, which shares no code with the controller under test. */
export class Api {
  readonly #server: string;
  readonly #token: string;
  readonly #agent: Agent;
  #closed = false;

  constructor({ server, ca, token }: { server: string; ca: string; token: string }) {
    this.#server = server;
    this.#token = token;
    // Idle sockets go before the server would close them, which could cost a request.
    this.#agent = new Agent({ keepAlive: true, ca, maxSockets: 64, timeout: 30_000 });
  }

  async #send(method: string, path: string, signal: AbortSignal, body?: unknown, type = 'application/json') {
    if (this.#closed) throw new Error(`${method} ${path}: the sandbox has stopped`);
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      authorization: `Bearer ${this.#token}`,
      'user-agent': 'sandbox',
      'content-type': type,
      'content-length': Buffer.byteLength(payload),
    };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request(this.#server + path, { method, headers, signal, agent: this.#agent }, resolve)
        .on('error', reject)
        .end(payload),
    );
    if (response.statusCode! >= 300)
      throw new ApiError(`${method} ${path}`, response.statusCode!, await text(response));
    return response;
  }

  async request(method: string, path: string, body?: unknown, type?: string): Promise<any> {
    const response = await this.#send(method, path, AbortSignal.timeout(60_000), body, type);
    const reply = await text(response);
    return response.headers['content-type']?.includes('json') ? JSON.parse(reply) : reply;
  }

  get = (path: string) => this.request('GET', path);
  find = (path: string) => this.get(path).catch(tolerate(404));
  list = async (path: string): Promise<any[]> => (await this.get(path)).items;
  create = (path: string, object: unknown) => this.request('POST', path, object);
  update = (path: string, object: unknown) => this.request('PUT', path, object);
  patch = (path: string, patch: unknown) => this.request('PATCH', path, patch, 'application/merge-patch+json');
  patchStatus = (path: string, status: unknown) => this.patch(`${path}/status`, { status });
  /** What is already gone gives undefined. */
  delete = (path: string, options?: object) => this.request('DELETE', path, options).catch(tolerate(404));
  apply = (object: any) =>
    this.request('PATCH', `${pathOf(object)}?fieldManager=sandbox&force=true`, object, 'application/apply-patch+yaml');

  /** Reads, lets `change` edit the object in place, and writes it back; again after a conflict. Takes `/status` paths too. */
  async modify(path: string, change: (object: any) => unknown) {
    for (let attempt = 1; ; attempt++) {
      const object = await this.get(path);
      change(object);
      const written = await this.update(path, object).catch(attempt < 30 ? tolerate(409) : tolerate());
      if (written) return written;
    }
  }

  /** Keeps `items` (by name, or namespace/name) current, and lists again after any break. */
  watch(path: string, onEvent: (type: string, object: any) => void = () => {}) {
    const items = new Map<string, any>();
    const abort = new AbortController();
    let listed = false;
    const take = (type: string, object: any) => {
      if (type === 'DELETED') items.delete(keyOf(object));
      else items.set(keyOf(object), object);
      onEvent(type, object);
    };
    const follow = async () => {
      const list = await this.get(path);
      const uids = new Set(list.items.map((object: any) => object.metadata.uid));
      for (const object of items.values()) if (!uids.has(object.metadata.uid)) take('DELETED', object);
      for (const object of list.items) {
        const known = items.get(keyOf(object));
        if (known?.metadata.resourceVersion !== object.metadata.resourceVersion)
          take(known ? 'MODIFIED' : 'ADDED', object);
      }
      listed = true;
      const query = `watch=true&resourceVersion=${list.metadata.resourceVersion}`;
      const input = await this.#send('GET', withQuery(path, query), abort.signal);
      const lines = createInterface({ input }).on('error', () => {});
      try {
        for await (const line of lines) {
          const { type, object } = JSON.parse(line);
          if (type === 'ERROR') return;
          take(type, object);
        }
      } finally {
        input.destroy();
      }
    };
    void (async () => {
      while (!this.#closed && !abort.signal.aborted) {
        await follow().catch(() => {});
        await sleep(200);
      }
    })();
    return {
      items,
      synced: () => until(`a list of ${path}`, () => listed, { interval: 20 }),
      stop: () => abort.abort(),
    };
  }

  close() {
    this.#closed = true;
    this.#agent.destroy();
  }
}
