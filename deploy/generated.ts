import { fieldPatch } from '@deadwood/controller/act/field-patch';
import { RIGHTS } from '@deadwood/controller/kube/rights';
import { stringify } from 'yaml';
import { CRDS } from './crds.ts';

const yaml = (object: object): string =>
  `# Made by \`make generate\`. Do not edit.\n${stringify(object, { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' })}`;
const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

/** RBAC rules by scope, then by feature: the chart makes a role of each scope. */
function rules(): object {
  const scopes: Record<string, Record<string, object[]>> = {};
  for (const { scope = 'cluster', feature, group, resources, names, verbs } of RIGHTS) {
    ((scopes[scope] ??= {})[feature] ??= []).push({ apiGroups: [group], resources, resourceNames: names, verbs });
  }
  return scopes;
}

/** The text of each generated file, by its path in this folder. */
export function generatedFiles(): Record<string, string> {
  return {
    ...Object.fromEntries(Object.entries(CRDS).map(([plural, crd]) => [`chart/crds/${plural}.yaml`, yaml(crd)])),
    'chart/files/rights.yaml': yaml(rules()),
    'field/nodepools.json': json(fieldPatch('NodePool')),
    'field/nodeclaims.json': json(fieldPatch('NodeClaim')),
  };
}
