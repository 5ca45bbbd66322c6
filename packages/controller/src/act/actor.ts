import { MINUTE, type Step } from '@deadwood/state-machines';
import { Chore } from './chore.ts';
import type { Context } from './context.ts';
import { Drains } from './drains.ts';
import { Jobs } from './jobs.ts';
import { LedgerKeeper } from './ledger-keeper.ts';
import { countOutcomes } from './outcomes.ts';
import { writePolicyStatuses } from './policy-status.ts';
import { reapJob } from './reap.ts';
import { repairJob } from './repair.ts';
import { warner } from './warnings.ts';

export interface Actor {
  update(step: Step): void;
  /** With `handOver`, what was put off is stored first. */
  stop(handOver: boolean): Promise<void>;
}

/** All that the acting replica does. It lives for one term of leadership, and begins with whatever is demanded. */
export function startActing(context: Context, reaping: boolean): Actor {
  const { engine, time } = context;
  const { world } = engine;
  const writes = !world.options.dryRun;
  const repairs = new Jobs(context, (uid) => repairJob(context, uid));
  const reaps = reaping ? new Jobs(context, (uid) => reapJob(context, uid)) : undefined;
  const ledger = writes ? new LedgerKeeper(context) : undefined;
  const drains = writes && !world.options.noDrain ? new Drains(context) : undefined;
  const count = writes ? countOutcomes(context) : undefined;
  const warnings = new Chore(context, 'report the configuration', warner(context));
  const statuses = writes
    ? new Chore(context, 'update the status of a policy', () => writePolicyStatuses(context))
    : undefined;

  function update(step: Step): void {
    count?.(step);
    if (step.ledgerTouched) ledger?.touch();
    for (const { facts } of step.claims) repairs.want(facts.uid);
    for (const { facts } of step.pods) reaps?.want(facts.uid);
    drains?.update(step.nodes, step.ledgerTouched);
    if (step.ledgerTouched) warnings.want();
    if (step.ledgerTouched || step.pods.length > 0 || step.transitions.length > 0) statuses?.want();
  }

  let cancelRounds: () => void;
  // For what no step announces: Events that expire, and a status that someone else has changed.
  function rounds(): void {
    warnings.want();
    statuses?.want();
    cancelRounds = time.after(MINUTE, rounds);
  }

  const [nodes, claims, pods] = [
    [...world.nodes.values()],
    [...world.claims.values()],
    [...engine.reap.unready.values()],
  ];
  update({ nodes, claims, pods, transitions: [], ledgerTouched: true });
  rounds();
  return {
    update,
    async stop(handOver) {
      cancelRounds();
      warnings.stop();
      statuses?.stop();
      await Promise.all([repairs.stop(), reaps?.stop(), drains?.stop(), ledger?.stop(handOver)]);
    },
  };
}
