import { setup } from 'xstate';
import { chartOf, onFacts, type FactsEvent } from './chart.ts';

export interface NodeSituation {
  now: number;
  deleting: boolean;
  starting: boolean;
  health: 'healthy' | 'notReady' | 'degraded';
  deadline: number;
  held: boolean;
  /** Whether the ledger has a grant to delete the node's claim. */
  granted: boolean;
  /** How far the ledger's drain of this node has come. */
  drain?: 'running' | 'stalled' | 'done';
  keepUntil: number;
}

export type NodeState =
  | 'Joining'
  | 'Ready'
  | `NotReady.${'Waiting' | 'Held' | 'Replacing'}`
  | `Degraded.${'Waiting' | 'Held' | 'Draining' | 'Stalled' | 'Kept' | 'Replacing'}`
  | 'Terminating';

type S = NodeSituation;
const judged = (s: S): boolean => !s.deleting && !s.starting;
const degraded = (s: S): boolean => judged(s) && s.health === 'degraded';
const drainStalled = (s: S): boolean => degraded(s) && s.drain === 'stalled';
const nodeEmptied = (s: S): boolean => degraded(s) && s.drain === 'done' && s.now < s.keepUntil;
const deadlinePassed = (s: S): boolean =>
  judged(s) && s.health !== 'healthy' && s.now >= s.deadline && !drainStalled(s) && !nodeEmptied(s);
const dueButHeld = (s: S): boolean => deadlinePassed(s) && s.held;
const dueAndGranted = (s: S): boolean => deadlinePassed(s) && !s.held && s.granted;
const drainGranted = (s: S): boolean =>
  degraded(s) && deadlinePassed(s) && !s.held && !s.granted && s.drain === 'running';

const guards = {
  beingDeleted: (s: S) => s.deleting,
  nameReused: (s: S) => !s.deleting,
  starting: (s: S) => !s.deleting && s.starting,
  started: judged,
  notReady: (s: S) => judged(s) && s.health === 'notReady',
  degraded,
  readyAgain: (s: S) => !s.deleting && (s.starting || s.health !== 'notReady'),
  faultGone: (s: S) => !s.deleting && (s.starting || s.health !== 'degraded'),
  dueButHeld,
  holdLifted: (s: S) => !dueButHeld(s),
  dueAndGranted,
  grantCancelled: (s: S) => !s.deleting && !dueAndGranted(s),
  drainGranted,
  drainStopped: (s: S) => !drainGranted(s),
  drainStalled,
  stallCleared: (s: S) => !drainStalled(s),
  nodeEmptied,
  keepingOver: (s: S) => !nodeEmptied(s),
};

export const nodeMachine = setup({
  types: { events: {} as FactsEvent<NodeSituation> },
  guards: onFacts(guards),
}).createMachine({
  id: 'Node',
  description: 'Is this node healthy, and if not, may it be repaired?',
  initial: 'Joining',
  states: {
    Joining: {
      description: 'New, and not judged until it is initialized or its startup grace ends.',
      on: {
        FACTS: [
          { guard: 'beingDeleted', target: 'Terminating' },
          { guard: 'started', target: 'Ready' },
        ],
      },
    },
    Ready: {
      description: 'Healthy. Nothing is written.',
      on: {
        FACTS: [
          { guard: 'beingDeleted', target: 'Terminating' },
          { guard: 'starting', target: 'Joining' },
          { guard: 'notReady', target: 'NotReady' },
          { guard: 'degraded', target: 'Degraded' },
        ],
      },
    },
    NotReady: {
      description: 'Its Ready condition is False or Unknown.',
      initial: 'Waiting',
      on: {
        FACTS: [
          { guard: 'beingDeleted', target: 'Terminating' },
          { guard: 'readyAgain', target: 'Ready' },
        ],
      },
      states: {
        Waiting: {
          description: 'The clock runs towards its deadline.',
          on: {
            FACTS: [
              { guard: 'dueButHeld', target: 'Held' },
              { guard: 'dueAndGranted', target: 'Replacing' },
            ],
          },
        },
        Held: {
          description: 'Overdue, but a hold keeps it.',
          on: { FACTS: { guard: 'holdLifted', target: 'Waiting' } },
        },
        Replacing: {
          description: 'It has a slot, and its claim is condemned.',
          on: { FACTS: { guard: 'grantCancelled', target: 'Waiting' } },
        },
      },
    },
    Degraded: {
      description: 'Ready, but it has a condition that a policy names, or never initialized.',
      initial: 'Waiting',
      on: {
        FACTS: [
          { guard: 'beingDeleted', target: 'Terminating' },
          { guard: 'faultGone', target: 'Ready' },
        ],
      },
      states: {
        Waiting: {
          description: 'The clock runs towards its deadline.',
          on: {
            FACTS: [
              { guard: 'dueButHeld', target: 'Held' },
              { guard: 'dueAndGranted', target: 'Replacing' },
              { guard: 'drainGranted', target: 'Draining' },
              { guard: 'drainStalled', target: 'Stalled' },
              { guard: 'nodeEmptied', target: 'Kept' },
            ],
          },
        },
        Held: {
          description: 'Overdue, but a hold keeps it.',
          on: { FACTS: { guard: 'holdLifted', target: 'Waiting' } },
        },
        Draining: {
          description: 'Tainted, while its pods are evicted.',
          on: {
            FACTS: [
              { guard: 'nodeEmptied', target: 'Kept' },
              { guard: 'drainStalled', target: 'Stalled' },
              { guard: 'drainStopped', target: 'Waiting' },
            ],
          },
        },
        Stalled: {
          description: 'The drain failed or ran out of time.',
          on: { FACTS: { guard: 'stallCleared', target: 'Waiting' } },
        },
        Kept: {
          description: 'Empty, and kept for a post-mortem.',
          on: { FACTS: { guard: 'keepingOver', target: 'Waiting' } },
        },
        Replacing: {
          description: 'It has a slot, and its claim is condemned.',
          on: { FACTS: { guard: 'grantCancelled', target: 'Waiting' } },
        },
      },
    },
    Terminating: {
      description: 'Karpenter is removing it.',
      on: { FACTS: { guard: 'nameReused', target: 'Joining' } },
    },
  },
});

export const nodeChart = chartOf<NodeSituation, NodeState>(nodeMachine, guards);

/** Machines ask for a slot; the limits grant it. */
export const asksForSlot = (s: S): boolean => deadlinePassed(s) && !s.held && !dueAndGranted(s) && !drainGranted(s);
export { deadlinePassed };
