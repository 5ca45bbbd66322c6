// How soon a deletion follows its deadline, or the loss of a leader.
import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../sandbox/index.ts';
import type { Program } from './audit.ts';
import { numbers } from './fleet.ts';
import { peakRssOf, type Rig } from './rig.ts';
import { fixed, type Row } from './row.ts';

const FAILURES = 200;
type Load = 'api' | 'etcd' | 'none';

const deletions = ({ audit }: Rig, program: Program, since: number) =>
  audit
    .since(since, program)
    .filter(({ verb, resource, code }) => verb === 'delete' && resource === 'nodeclaims' && code === 200);

/** Two nodes fail each second, each five seconds before its deadline. */
async function staggeredFailures(rig: Rig, program: Program, load: Load) {
  const { fleet } = rig;
  const [began, nodes, deadlines] = [Date.now(), numbers(fleet.first, FAILURES), new Map<string, number>()];
  const stop = load === 'none' ? () => ({ rate: 0 }) : fleet.startUpdates(200, load);
  for (const [index, node] of nodes.entries()) {
    await sleep(Math.max(0, began + index * 500 - Date.now()));
    const deadline = Math.floor(Date.now() / 1000) * 1000 + 5000;
    deadlines.set((await fleet.fail([node], deadline))[0], deadline);
    rig.progress(`failure ${index + 1} of ${FAILURES}`);
  }
  const lateness = () =>
    [...deadlines].map(
      ([name, deadline]) =>
        (deletions(rig, program, began).find((call) => call.name === name)?.at ?? Infinity) - deadline,
    );
  await sleep(6000);
  // Whatever is not deleted by then counts as infinitely late.
  await until('the deletions', () => lateness().every(Number.isFinite), { timeout: 60_000, interval: 1000 }).catch(
    () => {},
  );
  const { rate } = await stop();
  const late = lateness().sort((a, b) => a - b || 0);
  const [least, median, p99] = [0, 0.5, 0.99].map((share) => late[Math.max(0, Math.ceil(share * FAILURES) - 1)]);
  const result = `p99 ${fixed(p99)} ms, median ${fixed(median)}, least ${fixed(least)}; ${late.filter(Number.isFinite).length} of ${FAILURES} deleted, at ${fixed(rate)} updates a second`;
  return {
    result,
    met: p99 <= 250 && least >= 0 && rate >= 195,
    restore: () => Promise.all([fleet.restore(nodes), fleet.settlePods(), rig.forgetLedger()]),
  };
}

/** The other two loads tell the API server's share of the lateness from ours. */
export async function lateness(rig: Rig, load: Load): Promise<Row[]> {
  const ours = await rig.startDeadwood();
  const { result, met, restore } = await staggeredFailures(rig, 'deadwood', load);
  await ours.stop();
  await restore();
  const measure = 'From deadline to DELETE';
  if (load === 'api') return [{ measure, result, target: 'p99 250 ms, never early', met }];
  return [{ measure: `${measure}, with ${load === 'etcd' ? 'the updates written to etcd' : 'no updates'}`, result }];
}

export async function karpenter(rig: Rig): Promise<Row[]> {
  const theirs = await rig.startKarpenter();
  const { result, restore } = await staggeredFailures(rig, 'karpenter', 'api');
  const rss = peakRssOf(theirs.pid);
  await theirs.kill();
  await restore();
  return [
    { measure: 'Karpenter with NodeRepair: from deadline to DELETE', result },
    { measure: 'Karpenter with NodeRepair: peak RSS, which serves its other jobs too', result: `${fixed(rss)} MiB` },
  ];
}

export async function failover(rig: Rig): Promise<Row[]> {
  const rows: Row[] = [];
  let leader = await rig.startDeadwood();
  for (const [how, target, node] of [
    ['stopped', 3, rig.fleet.first] as const,
    ['killed', 20, rig.fleet.first + 1] as const,
  ]) {
    const standby = await rig.startDeadwood();
    const began = Date.now();
    const ended = how === 'stopped' ? leader.stop() : leader.kill();
    // Due only once the leader has had its signal, so the deletion can only be the standby's.
    await sleep(100);
    const [claim] = await rig.fleet.fail([node], began - 1000);
    const { at } = await until('the standby to act', () =>
      deletions(rig, 'deadwood', began).find(({ name }) => name === claim),
    );
    await Promise.all([
      ended,
      until('its log', () => standby.logs.some((line) => line.nodeClaim === claim && line.lateMs)),
    ]);
    rows.push({
      measure: `Leader ${how}: the standby deletes after`,
      result: `${fixed((at - began) / 1000, 1)} s`,
      target: `${target} s`,
      met: at - began <= target * 1000,
    });
    leader = standby;
  }
  await leader.stop();
  await Promise.all([rig.fleet.restore(numbers(rig.fleet.first, 2)), rig.forgetLedger()]);
  return rows;
}
