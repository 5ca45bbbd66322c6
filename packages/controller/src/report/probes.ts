import type { RequestListener } from 'node:http';
import type { Registry } from 'prom-client';
import { messageOf } from '../errors.ts';

/** Serves /metrics, /healthz and /readyz. A restart would not mend an API outage, so health does not depend on it. */
export function probes(registry: Registry, isReady: () => boolean): RequestListener {
  return (request, response) => {
    const send = (status: number, body: string, type = 'text/plain'): void => {
      response.writeHead(status, { 'content-type': type }).end(body);
    };
    const path = request.url?.split('?')[0];
    if (path === '/healthz') send(200, 'ok\n');
    else if (path === '/readyz') send(isReady() ? 200 : 503, isReady() ? 'ok\n' : 'not synced\n');
    else if (path !== '/metrics') send(404, 'Try /metrics, /healthz or /readyz.\n');
    else {
      registry.metrics().then(
        (text) => send(200, text, registry.contentType),
        (error: unknown) => send(500, messageOf(error)),
      );
    }
  };
}
