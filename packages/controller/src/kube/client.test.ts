import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Client } from './client.ts';

async function clientOf(listener: RequestListener) {
  const server = createServer({ keepAliveTimeout: 90_000 }, listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const folder = mkdtempSync(join(tmpdir(), 'deadwood-client-'));
  const kubeconfig = join(folder, 'kubeconfig');
  const cluster = { server: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
  const [clusters, contexts] = [[{ name: 'test', cluster }], [{ name: 'test', context: { cluster: 'test' } }]];
  writeFileSync(kubeconfig, JSON.stringify({ clusters, contexts }));
  const client = new Client({ kubeconfig, context: 'test' });
  onTestFinished(() => {
    client.close();
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  });
  return client;
}

test('a write whose time is up is not sent', async () => {
  const methods: unknown[] = [];
  const client = await clientOf(({ method }, reply) => reply.end(String(methods.push(method))));
  await expect(client.request({ method: 'DELETE', path: '/', notAfter: Date.now() })).rejects.toThrow('too late');
  await client.request({ method: 'GET', path: '/' });
  expect(methods).toEqual(['GET']);
});

test('when its connections go dead without a reset, that costs one timeout, not one for each', async () => {
  const dead = new Set<Socket>();
  const client = await clientOf(({ socket }, reply) => {
    if (!dead.has(socket)) reply.end('{}');
    dead.add(socket);
  });
  const get = (timeout?: number) => client.request({ method: 'GET', path: '/', timeout });
  await Promise.all([get(), get(), get()]);
  await expect(get(100)).rejects.toThrow('no answer');
  expect(await get()).toEqual({});
});
