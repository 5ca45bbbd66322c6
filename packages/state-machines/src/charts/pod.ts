import { setup } from 'xstate';
import { chartOf, onFacts, type FactsEvent } from './chart.ts';

export interface PodSituation {
  now: number;
  finished?: 'completed' | 'failed' | 'evicted';
  deleting: boolean;
  ready: boolean;
  started: boolean;
  deadline: number;
  held: boolean;
  /** Whether the ledger has leave to reap it. */
  granted: boolean;
}

export type PodState =
  | 'Starting'
  | 'Ready'
  | `Unready.${'Waiting' | 'Held' | 'Evicting'}`
  | 'Terminating'
  | `Finished.${'Completed' | 'Failed' | 'Evicted'}`;

type S = PodSituation;
const live = (s: S): boolean => !s.finished && !s.deleting;
const unready = (s: S): boolean => live(s) && !s.ready && s.started;
const overdue = (s: S): boolean => unready(s) && s.now >= s.deadline;
const dueButHeld = (s: S): boolean => overdue(s) && s.held;
const dueAndGranted = (s: S): boolean => overdue(s) && !s.held && s.granted;

const guards = {
  ended: (s: S) => s.finished !== undefined,
  deleted: (s: S) => !s.finished && s.deleting,
  ready: (s: S) => live(s) && s.ready,
  notReady: unready,
  startingAgain: (s: S) => live(s) && !s.ready && !s.started,
  dueButHeld,
  holdLifted: (s: S) => !dueButHeld(s),
  dueAndGranted,
  grantCancelled: (s: S) => live(s) && !dueAndGranted(s),
  failed: (s: S) => s.finished === 'failed',
  evicted: (s: S) => s.finished === 'evicted',
  statusCorrected: (s: S) => s.finished === 'completed',
  notEvicted: (s: S) => s.finished === 'completed' || s.finished === 'failed',
  // No pod comes back. These keep the state a function of the facts, whatever a relist shows.
  notDeleted: live,
  notEnded: (s: S) => !s.finished,
};

export const podMachine = setup({
  types: { events: {} as FactsEvent<PodSituation> },
  guards: onFacts(guards),
}).createMachine({
  id: 'Pod',
  description: 'Has this pod been unready for too long?',
  initial: 'Starting',
  states: {
    Starting: {
      description: 'Pending, or in its init containers, startup probe or initial delay.',
      on: {
        FACTS: [
          { guard: 'ended', target: 'Finished' },
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'ready', target: 'Ready' },
          { guard: 'notReady', target: 'Unready' },
        ],
      },
    },
    Ready: {
      description: 'Serving.',
      on: {
        FACTS: [
          { guard: 'ended', target: 'Finished' },
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'notReady', target: 'Unready' },
          { guard: 'startingAgain', target: 'Starting' },
        ],
      },
    },
    Unready: {
      description: 'Started, but not Ready.',
      initial: 'Waiting',
      on: {
        FACTS: [
          { guard: 'ended', target: 'Finished' },
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'ready', target: 'Ready' },
          { guard: 'startingAgain', target: 'Starting' },
        ],
      },
      states: {
        Waiting: {
          description: 'The clock runs, if a policy covers it.',
          on: {
            FACTS: [
              { guard: 'dueButHeld', target: 'Held' },
              { guard: 'dueAndGranted', target: 'Evicting' },
            ],
          },
        },
        Held: {
          description: 'Overdue, but a hold keeps it.',
          on: { FACTS: { guard: 'holdLifted', target: 'Waiting' } },
        },
        Evicting: {
          description: 'Read live once more, then evicted.',
          on: { FACTS: { guard: 'grantCancelled', target: 'Waiting' } },
        },
      },
    },
    Terminating: {
      description: 'Deleted, and shutting down.',
      on: {
        FACTS: [
          { guard: 'ended', target: 'Finished' },
          { guard: 'notDeleted', target: 'Starting' },
        ],
      },
    },
    Finished: {
      description: 'Its containers have ended.',
      initial: 'Completed',
      on: { FACTS: { guard: 'notEnded', target: 'Starting' } },
      states: {
        Completed: {
          description: 'It succeeded.',
          on: {
            FACTS: [
              { guard: 'failed', target: 'Failed' },
              { guard: 'evicted', target: 'Evicted' },
            ],
          },
        },
        Failed: {
          description: 'It failed by itself.',
          on: {
            FACTS: [
              { guard: 'evicted', target: 'Evicted' },
              { guard: 'statusCorrected', target: 'Completed' },
            ],
          },
        },
        Evicted: {
          description: 'Someone evicted it.',
          on: { FACTS: { guard: 'notEvicted', target: 'Completed' } },
        },
      },
    },
  },
});

export const podChart = chartOf<PodSituation, PodState>(podMachine, guards);
