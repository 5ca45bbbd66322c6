import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DOCS, generatedDocs } from '../../packages/visualizer/build/docs.ts';
import { runDeadwood } from '../sandbox/index.ts';

const graph = (...args: string[]) => runDeadwood(['graph', ...args]);

test('the diagrams and tables in the docs are what `make generate` writes', async () => {
  const files = Object.entries(await generatedDocs());
  expect(files).toHaveLength(4);
  for (const [name, text] of files) expect(readFileSync(join(DOCS, name), 'utf8'), name).toBe(text);
});

test('JSON and Mermaid hold the same nested states and guarded transitions', async () => {
  const [{ states, transitions }] = JSON.parse((await graph('node', '-o', 'json')).stdout).charts;
  expect(states[2]).toMatchObject({ path: 'NotReady', states: [{ path: 'NotReady.Waiting', initial: true }, {}, {}] });
  expect(transitions).toContainEqual({ from: 'NotReady.Waiting', to: 'NotReady.Replacing', guard: 'dueAndGranted' });

  const { stdout } = await graph('node', '-o', 'mermaid');
  expect(stdout).toMatch(/^stateDiagram-v2\n[^]*state Node_NotReady \{[^}]*\[\*\] --> Node_NotReady_Waiting/);
  expect(stdout.match(/ --> \w+: \w+/g)).toHaveLength(transitions.length);
});

test('with no arguments it draws all three charts, and an unknown chart is wrong usage', async () => {
  expect((await graph()).stdout.match(/(?<=class="heading"[^>]*>)\w+/g)).toEqual(['Node', 'NodeClaim', 'Pod']);
  expect(await graph('Cluster')).toMatchObject({ code: 2, stderr: expect.stringContaining('Node, NodeClaim, Pod') });
});
