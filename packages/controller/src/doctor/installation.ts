/** Checks of what is installed: the CRDs, the controller and its rights, and Karpenter's own repair. */
import { someOf } from '@deadwood/state-machines';
import { find, hasStatus, list, unless, type Api } from '../kube/api.ts';
import type { Crd, KubeObject, Lease } from '../kube/objects.ts';
import { paths, withQuery } from '../kube/paths.ts';
import { featuresOf, KARPENTER_CRDS, missingRights } from '../kube/rights.ts';
import { LEASE } from '../names.ts';
import { FIELD, hasField, type KarpenterKind } from '../observe/crd.ts';
import { isHeld } from '../observe/namespace.ts';
import { fault, ok, warning, type Finding } from './finding.ts';

interface Deployment extends KubeObject {
  spec: {
    template: {
      spec: {
        serviceAccountName?: string;
        containers: { command?: string[]; args?: string[]; env?: { name: string; value?: string }[] }[];
      };
    };
  };
}

/** A Deployment by what its containers are told, as `NAME=value` and arguments. */
export interface Workload {
  namespace: string;
  name: string;
  app?: string;
  account: string;
  settings: string;
}

export async function readWorkloads(api: Api): Promise<Workload[] | undefined> {
  const deployments = await unless([403], list<Deployment>(api, paths.deployments()));
  return deployments?.map(({ metadata, spec: { template } }) => {
    const words = template.spec.containers.flatMap(({ command = [], args = [], env = [] }) => [
      ...command,
      ...args,
      ...env.map(({ name, value }) => `${name}=${value}`),
    ]);
    const { namespace = '', name, labels } = metadata;
    return {
      namespace,
      name,
      app: labels?.['app.kubernetes.io/name'],
      account: template.spec.serviceAccountName ?? 'default',
      settings: words.join(' '),
    };
  });
}

async function isServed(api: Api, collection: string): Promise<boolean> {
  try {
    return (await find(api, withQuery(collection, { limit: 1 }))) !== undefined;
  } catch (error) {
    // The check of rights reports this.
    if (hasStatus(error, 403)) return true;
    throw error;
  }
}

export async function checkCrds(api: Api): Promise<Finding[]> {
  if (!(await isServed(api, paths.claims())) || !(await isServed(api, paths.pools()))) {
    return [fault("Karpenter's NodePool and NodeClaim CRDs are not served at v1.", 'Install Karpenter v1 or later.')];
  }
  const findings = [ok("Karpenter's CRDs are served.")];
  for (const [kind, name] of Object.entries(KARPENTER_CRDS) as [KarpenterKind, string][]) {
    const crd = await unless([403, 404], api.request<Crd>({ method: 'GET', path: paths.crds(name) }));
    if (!crd)
      findings.push(warning(`You cannot read the CRD ${name}.`, 'Run doctor with get on customresourcedefinitions.'));
    else if (hasField(crd, kind)) findings.push(ok(`${name} has ${FIELD}.`));
    else
      findings.push(
        warning(
          `${name} lacks ${FIELD}.`,
          'Run deadwood install-field, unless you use only the annotation or policies.',
        ),
      );
  }
  const hasOurs = (await isServed(api, paths.repairPolicies())) && (await isServed(api, paths.reapPolicies()));
  return [
    ...findings,
    hasOurs
      ? ok("Deadwood's CRDs are served.")
      : warning("Deadwood's CRDs are missing, so there can be no policies.", 'Run kubectl apply -f deploy/chart/crds.'),
  ];
}

export async function checkLeader(
  api: Api,
  namespace: string | undefined,
  ours: Workload | undefined,
): Promise<Finding> {
  const lease =
    namespace === undefined ? undefined : await unless([403], find<Lease>(api, paths.leases(namespace, LEASE)));
  if (lease && isHeld(lease))
    return ok(`The controller ${lease.spec?.holderIdentity} leads in namespace ${namespace}.`);
  if (!ours)
    return warning(
      'No controller was found to hold the Lease.',
      'Install the chart, or run deadwood run. A dry run holds no Lease.',
    );
  if (isSet(ours, 'dry-run'))
    return warning(
      'The controller is in a dry run, and repairs nothing.',
      'When its log looks right, take --dry-run off.',
    );
  if (isSet(ours, 'no-leader-elect')) return ok(`Deployment ${ours.namespace}/${ours.name} runs without a Lease.`);
  return fault(
    `No replica of Deployment ${ours.namespace}/${ours.name} leads.`,
    `Look at kubectl -n ${ours.namespace} logs deployment/${ours.name}.`,
  );
}

function isSet({ settings }: Workload, flag: string): boolean {
  return new RegExp(`--${flag}( |$)|DEADWOOD_${flag.toUpperCase().replaceAll('-', '_')}=true`).test(settings);
}

/** Of the controller's account where it is installed, and else the user's own, which `deadwood run` would have. */
export async function checkRights(api: Api, namespace: string, ours: Workload | undefined): Promise<Finding> {
  const isOn = (flag: string): boolean => ours !== undefined && isSet(ours, flag);
  const features = featuresOf({
    dryRun: isOn('dry-run'),
    leaderElect: !isOn('no-leader-elect'),
    pods: !isOn('no-pods'),
    drain: !isOn('no-drain'),
    reap: !isOn('no-reap'),
  });
  const who = ours ? `The ServiceAccount ${ours.namespace}/${ours.account}` : 'Your user';
  const missing = await unless(
    [403],
    missingRights(api, features, namespace, ours && { namespace: ours.namespace, name: ours.account }),
  );
  if (!missing)
    return warning(`${who} cannot be checked for its rights.`, 'Run doctor with create on subjectaccessreviews.');
  if (missing.length === 0) return ok(`${who} has every right that the controller needs.`);
  const fix = ours
    ? 'Upgrade the chart, or apply deploy/install.yaml again.'
    : 'Grant these, or install the chart, which brings an account that has them.';
  return fault(`${who} lacks: ${someOf(missing, 50)}.`, fix);
}

export function checkKarpenterRepair(workloads: Workload[] | undefined): Finding {
  const gate = "whether Karpenter's own repair (NodeRepair) is on";
  if (!workloads)
    return warning(
      `You cannot list Deployments to see ${gate}.`,
      "Look for NodeRepair=true in Karpenter's FEATURE_GATES.",
    );
  const repairing = workloads.find(({ settings }) =>
    /(FEATURE_GATES=|feature-gates[= ])(\S*,\s*)?NodeRepair=true/i.test(settings),
  );
  if (repairing) {
    const what = `Karpenter's own repair is on in Deployment ${repairing.namespace}/${repairing.name}. It deletes nodes outside Deadwood's limits and holds.`;
    return warning(
      what,
      'Set NodeRepair=false in its FEATURE_GATES (the Helm value settings.featureGates.nodeRepair).',
    );
  }
  const isThere = workloads.some(({ app, name }) => app === 'karpenter' || name === 'karpenter');
  return isThere
    ? ok("Karpenter's own repair is off.")
    : warning(`No Karpenter Deployment was found to see ${gate}.`, 'Ask whoever runs Karpenter for this cluster.');
}
