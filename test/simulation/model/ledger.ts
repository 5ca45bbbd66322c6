/** All that the simulation knows of the ledger's format. */
export const LEDGER = 'deadwood-ledger';
export const CORRUPT = { 'ledger.json': '{' };
export const isCorrupt = (map: any) => map?.data['ledger.json'] === CORRUPT['ledger.json'];

/** Leave to delete, drain or cure one claim. */
export interface Grant {
  action: 'delete' | 'drain' | 'cure' | 'launch';
  uid: string;
  claim: string;
  pool: string;
  at: number;
  /** Of a drain: when it emptied its node, and whether it is past its timeout. */
  emptiedAt?: number;
  stalled: boolean;
  /** Whether the emptied node is then kept. */
  keeps: boolean;
  isOver: boolean;
  /** Whether the repair has turned to another fault since. */
  isSuperseded: boolean;
  canary: boolean;
}

/** A repair, from its first grant until it has left the ledger. */
export interface Entry {
  uid: string;
  claim: string;
  /** The name of its record. */
  record?: string;
  outcome?: string;
  /** What it is for. */
  fault?: string;
  /** What `deadwood approve` would write. */
  token?: string;
  /** Whether it waits for a person to write that. */
  asks: boolean;
}

/** Approve only waits. The checks work out its end from what happened. */
const ACTIONS: Record<string, Grant['action']> = {
  Replace: 'delete',
  Drain: 'drain',
  Job: 'cure',
  Remediate: 'cure',
  Launch: 'launch',
};

function grantsOf([uid, { claim, pool, steps, phase, canary = false }]: [string, any]): Grant[] {
  return steps
    .filter(({ action, result }) => action !== 'Approve' && result !== 'Skipped')
    .map(({ action, at, endedAt, result, resultAt, keepFor, ranFor }) => {
      if (!ACTIONS[action]) throw new Error(`The checks do not know the step ${action}`);
      return {
        action: ACTIONS[action],
        uid,
        claim,
        pool,
        at,
        canary,
        emptiedAt: action === 'Drain' && result === 'Succeeded' ? resultAt : undefined,
        keeps: keepFor !== undefined,
        isOver: endedAt !== undefined,
        isSuperseded: ranFor !== undefined,
        stalled: action === 'Drain' && endedAt === undefined && phase === 'Step.Stalled',
      };
    });
}

const entryOf = ([uid, { claim, about, ended, approvals, phase, steps, fault }]: [string, any]): Entry => ({
  uid,
  claim,
  record: about?.name,
  outcome: ended?.outcome,
  fault: fault?.what,
  asks: phase === 'Unconfirmed' || (phase === 'Step.Running' && steps.at(-1).action === 'Approve'),
  token: approvals ? `${about.name}/${approvals + 1}` : about?.name,
});

const EMPTY = { grants: [] as Grant[], entries: [] as Entry[], hasLiftedOutage: false, remembered: [] as string[] };
const parsed = new WeakMap<object, typeof EMPTY>();

export function ledgerOf(map: any) {
  if (!map) return EMPTY;
  if (!parsed.has(map)) {
    // Corruption takes back no grant.
    const { version, repairs, outages, ladders } = JSON.parse((isCorrupt(map) ? map.truth : map.data)['ledger.json']);
    if (version !== 3) throw new Error(`The checks cannot read a ledger of version ${version}`);
    parsed.set(map, {
      grants: Object.entries(repairs).flatMap(grantsOf),
      entries: Object.entries(repairs).map(entryOf),
      remembered: Object.keys(ladders),
      hasLiftedOutage: Object.values(outages).some(Boolean),
    });
  }
  return parsed.get(map);
}

export const AWAY = 'away';

/** Machines that have exhausted their ladders and are switched off fill it, until they are forgotten at `until`. */
export function fullLedger(until: number) {
  const exhausted = [{ fault: 'Ready', ran: [{ step: 'Drain', result: 'Succeeded' }] }];
  const ladders = {};
  // Long provider IDs stand in for thousands of entries, which would take far longer to read.
  for (let index = 100; index < 200; index++) {
    const memory = { exhausted, mended: [], machine: `off://${index}`, awaySince: until - 86_400_000 };
    memory.machine += '-'.repeat(4745 - JSON.stringify(memory).length);
    ladders[`${AWAY}-${index}`] = memory;
  }
  const parts = [
    'repairs',
    'refusals',
    'covers',
    'flaps',
    'reaps',
    'youngRepairs',
    'canaries',
    'clocks',
    'outages',
    'fields',
  ];
  const ledger = { version: 3, ...Object.fromEntries(parts.map((part) => [part, {}])), ladders };
  return { metadata: { name: LEDGER, namespace: 'ops' }, data: { 'ledger.json': JSON.stringify(ledger) } };
}

export const grantsIn = (map: any) => ledgerOf(map).grants;
export const grantFor = (map: any, action: Grant['action'], claim: any) =>
  grantsIn(map).find((grant) => grant.action === action && grant.uid === claim.metadata.uid);
