// Starts the real Karpenter, with its kwok provider, on a sandbox.
import { networkInterfaces } from 'node:os';
import { type Sandbox, timestamp } from '../sandbox/index.ts';

const GROUP = 'karpenter.kwok.sh';
export const nodeClassRef = { group: GROUP, kind: 'KWOKNodeClass', name: 'default' };

/** The provider reads nothing of its node class but that it is ready. */
async function addNodeClass(sandbox: Sandbox) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await sandbox.applyCrds([
    {
      apiVersion: 'apiextensions.k8s.io/v1',
      kind: 'CustomResourceDefinition',
      metadata: { name: `kwoknodeclasses.${GROUP}` },
      spec: {
        group: GROUP,
        scope: 'Cluster',
        names: { kind: nodeClassRef.kind, plural: 'kwoknodeclasses' },
        versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
      },
    },
  ]);
  const ready = { type: 'Ready', status: 'True', reason: 'Ready', message: '', lastTransitionTime: timestamp() };
  const metadata = { name: nodeClassRef.name };
  await sandbox.api.apply({
    apiVersion: `${GROUP}/v1alpha1`,
    kind: nodeClassRef.kind,
    metadata,
    status: { conditions: [ready] },
  });
}

export async function startKarpenter(sandbox: Sandbox, env: Record<string, string> = {}) {
  if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
    throw new Error('Karpenter listens on every interface. Run this through make, which leaves it only loopback.');
  }
  await addNodeClass(sandbox);
  const karpenter = sandbox.spawn(process.env.KARPENTER_BIN!, [], {
    env: { KUBECONFIG: sandbox.kubeconfig, DISABLE_LEADER_ELECTION: 'true', BATCH_MAX_DURATION: '2s', ...env },
  });
  await karpenter.until('Karpenter to start', () => karpenter.output().includes('Starting workers'), 600_000);
  return karpenter;
}
