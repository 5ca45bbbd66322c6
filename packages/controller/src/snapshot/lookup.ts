import type { ClaimEntry, NodeEntry, World } from '@deadwood/state-machines';
import { UsageError } from '../errors.ts';

/** Finds a machine by the name of its Node or NodeClaim, with or without a kind in front as kubectl prints it. */
export function lookUp(world: World, typed: string): { node?: NodeEntry; claim?: ClaimEntry } {
  const [name = '', kind = ''] = typed.trim().toLowerCase().split('/').reverse();
  const isClaim = kind.startsWith('nodeclaim');
  const node = isClaim ? undefined : world.nodes.get(name);
  const claim = node || (kind && !isClaim) ? undefined : world.claims.get(name);
  if (!node && !claim) throw new UsageError(`There is no Node or NodeClaim named ${typed}.`);
  return node ? { node, claim: node.claim } : { node: claim?.node, claim };
}
