/** The writes of the step Drain, and their undoing. */
import { hasTag, SECOND, someOf, type NodeEntry, type Subject } from '@deadwood/state-machines';
import { describe, drain, type Objection, type PodProgress } from '../drain/drain.ts';
import { Returns } from '../drain/returns.ts';
import { survey } from '../drain/survey.ts';
import { bounded } from '../../kube/api.ts';
import type { Pod } from '../../kube/types.ts';
import { TAINT } from '../../names.ts';
import { timeOf } from '../../observe/metadata.ts';
import { isFinished, ownerOf } from '../../observe/pod.ts';
import { sleep } from '../../time.ts';
import { describeProtection } from '../drain/blockers.ts';
import type { Context } from '../context.ts';
import { recordOnBoth } from '../events.ts';
import { liveCheck } from '../live-check.ts';
import { writeMarks } from '../node-marks.ts';
import { reportingRefusal } from '../refusal.ts';
import { logFields, nodeIfDemanded, stillDemanded, type Writers } from '../writer.ts';
import { isPlaceholder } from './launch-placeholder.ts';
import { handOver } from './launch.ts';

const LOOK_AT_STALLED_EVERY = 10 * SECOND;

const notReadyAdvice = (node: string): string =>
  `Bring it back, or run "deadwood replace ${node}" if no timeout will replace it.`;

function objection(pod: Pod, now: number): Objection | undefined {
  if (isFinished(pod) || isPlaceholder(pod)) return undefined;
  const protection = describeProtection(pod, now);
  if (protection) return { wait: protection };
  return ownerOf(pod) ? undefined : { wait: 'no controller would replace it' };
}

/** Kept until the node is tainted anew, so that neither a pause nor a stall forgets what came back. */
const returnsByNode = new WeakMap<NodeEntry, Returns>();

function returnsTo(node: NodeEntry, grantedAt: number): Returns {
  // After a restart only its age tells a pod that came back from one that was never evicted.
  const wasThere = ({ metadata }: Pod): boolean => (timeOf(metadata.creationTimestamp) ?? 0) <= grantedAt;
  const returns = returnsByNode.get(node) ?? new Returns(TAINT, wasThere);
  returnsByNode.set(node, returns);
  return returns;
}

function say(context: Context, subject: Subject, reason: string, note: string, occasion: string | number): void {
  void recordOnBoth(context, { reason, note, occasion, action: 'Drain', lane: 'notice' }, subject);
}

/** A node that is down is no longer drained. Without a timeout for that, nothing else would say so. */
function sayIfDown(context: Context, subject: Subject, node: NodeEntry): void {
  const { name, ready } = node.facts;
  if (ready?.status === 'True' || hasTag(node, 'terminating')) return;
  const note = `The drain has stopped: the node is NotReady, so its pods may stay terminating. ${notReadyAdvice(name)}`;
  context.log.warn({ ...logFields(subject), detail: note }, 'drain stopped');
  say(context, subject, 'DrainStopped', note, ready?.since ?? '');
}

function finish(
  context: Context,
  subject: Subject,
  grantedAt: number,
  result: { why: string } | { leftBehind: string[] },
): void {
  const { engine, counters, log, time } = context;
  const pool = subject.node?.target?.pool ?? '';
  if ('why' in result) {
    engine.repair.report(subject.uid, { grantedAt, stalled: result.why });
    counters.drained('stalled', pool);
    log.warn({ ...logFields(subject), detail: result.why }, 'drain stalled');
  } else {
    const pods = someOf(result.leftBehind);
    if (pods) {
      log.warn({ ...logFields(subject), pods }, 'the drain leaves pods behind');
      say(context, subject, 'DrainLeftPods', `The drain leaves ${pods}.`, grantedAt);
    }
    engine.repair.report(subject.uid, { grantedAt, emptiedAt: time.now() });
    counters.drained('emptied', pool);
    log.info(logFields(subject), 'drained the node');
  }
  context.settle();
}

export const drainWriters: Writers<'taint' | 'untaint' | 'evict' | 'awaitEmpty'> = {
  taint: {
    pace: 'urgent',
    async run(context, subject) {
      const { api, feed, log } = context;
      const entry = subject.node;
      if (!entry || !(await liveCheck(context, subject))) return;
      const node = await feed.read(api, 'nodes', entry.facts.name);
      if (node?.metadata.uid !== entry.facts.uid || !stillDemanded(context, subject, 'taint')) return;
      if (!entry.facts.tainted) returnsByNode.delete(entry);
      feed.takeReply(
        'nodes',
        await reportingRefusal(context, subject.uid, 'taint', writeMarks(api, node, true, 'repair')),
      );
      log.info({ node: entry.facts.name }, 'tainted the node');
    },
  },

  untaint: {
    pace: 'urgent',
    async run(context, subject) {
      const { api, feed, log } = context;
      const node = await nodeIfDemanded(context, subject, 'untaint');
      if (!node) return;
      feed.takeReply('nodes', await writeMarks(api, node, false, 'repair'));
      log.info({ node: node.metadata.name }, 'removed the taint');
    },
  },

  evict: {
    pace: 'lasting',
    async run(context, subject, { grantedAt, deadline }, signal) {
      const [{ api, time, log }, { node }] = [context, subject];
      if (!node) return;
      void handOver(context, subject, signal);
      let said = '';
      function onProgress(pods: PodProgress[]): void {
        const blocked = someOf(pods.filter(({ state }) => state === 'blocked').map(describe));
        if (!blocked || blocked === said) return;
        log.info({ ...logFields(subject), pods: blocked }, 'the drain waits');
        if (!said) say(context, subject, 'DrainWaiting', `The drain waits for ${blocked}.`, grantedAt);
        said = blocked;
      }
      const outcome = await drain({
        ...{ api, time, signal, onProgress },
        node: node.facts.name,
        // A drain whose time ran out while no leader was at work still gets one look, to say what is left.
        deadline: Math.max(deadline, time.now() + 2 * SECOND),
        objection: (pod) => objection(pod, time.now()),
        returns: returnsTo(node, grantedAt),
        notReadyAdvice: notReadyAdvice(node.facts.name),
        lookEvery: SECOND,
      });
      if (signal.aborted) sayIfDown(context, subject, node);
      else if (outcome.kind !== 'interrupted') finish(context, subject, grantedAt, outcome);
    },
  },

  // A stalled drain evicts no more, but ends well if someone else empties the node.
  awaitEmpty: {
    pace: 'lasting',
    async run(context, subject, { grantedAt }, signal) {
      const [{ api, time }, { node }] = [context, subject];
      if (!node) return;
      void handOver(context, subject, signal);
      while (!signal.aborted) {
        const options = { returns: returnsTo(node, grantedAt) };
        const found = await survey(bounded(api, { signal }), node.facts.name, time.now(), options).catch(
          () => undefined,
        );
        if (found?.toMove.length === 0 && !signal.aborted) return finish(context, subject, grantedAt, found);
        await sleep(time, LOOK_AT_STALLED_EVERY, signal);
      }
      sayIfDown(context, subject, node);
    },
  },
};
