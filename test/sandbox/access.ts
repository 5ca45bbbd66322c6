import type { Api } from './api.ts';
import type { ControlPlane } from './control-plane.ts';
import { paths } from './paths.ts';
import { until } from './time.ts';

export type Rule = { apiGroups: string[]; resources: string[]; verbs: string[]; resourceNames?: string[] };

export async function tokenFor(api: Api, namespace: string, serviceAccount: string): Promise<string> {
  const path = `${paths.serviceAccounts(namespace, serviceAccount)}/token`;
  return (await api.create(path, { spec: { expirationSeconds: 86_400 } })).status.token;
}

/** A service account in `default` with these rights over the whole cluster. Resolves once they are in force. */
export async function createUser({ api, kubeconfigFor }: ControlPlane, name: string, rules: Rule[]) {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const metadata = { name: `sandbox:${name}` };
  const user = `system:serviceaccount:default:${name}`;
  await api.apply({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: 'default' } });
  await api.apply({ apiVersion, kind: 'ClusterRole', metadata, rules });
  await api.apply({
    apiVersion,
    kind: 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: metadata.name },
    subjects: [{ kind: 'ServiceAccount', namespace: 'default', name }],
  });
  for (const { apiGroups, resources, verbs, resourceNames } of rules) {
    const [resource, subresource] = resources[0]!.split('/');
    const resourceAttributes = { group: apiGroups[0], resource, subresource, verb: verbs[0], name: resourceNames?.[0] };
    const review = () =>
      api.create('/apis/authorization.k8s.io/v1/subjectaccessreviews', { spec: { user, resourceAttributes } });
    await until(`the rights of ${name}`, async () => (await review()).status.allowed);
  }
  const token = await tokenFor(api, 'default', name);
  return { user, token, kubeconfig: kubeconfigFor({ token }) };
}
