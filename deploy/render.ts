import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';

export const CHART = join(import.meta.dirname, 'chart');

/** What `helm template` prints for the chart. It reaches no cluster. */
export function renderChart(namespace: string, values: object = {}, flags: string[] = []): string {
  return execFileSync('helm', ['template', 'deadwood', CHART, '--namespace', namespace, '--values', '-', ...flags], {
    input: JSON.stringify(values),
    env: { ...process.env, KUBECONFIG: devNull },
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

export function objectsIn(yaml: string): { kind: string }[] {
  return parseAllDocuments(yaml).flatMap((document) => (document.toJS() as { kind: string } | null) ?? []);
}
