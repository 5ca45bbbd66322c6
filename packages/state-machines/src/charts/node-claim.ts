import { setup } from 'xstate';
import { chartOf, onFacts, type FactsEvent } from './chart.ts';

export interface ClaimSituation {
  now: number;
  launched: boolean;
  registered: boolean;
  initialized: boolean;
  /** Whether its node is Replacing. */
  condemned: boolean;
  recorded: boolean;
  announced: boolean;
  deleting: boolean;
  /** Whether it lacks a termination deadline that we owe it. */
  needsDeadline: boolean;
  overrunsAt: number;
}

export type ClaimState =
  | `Provisioning.${'Launching' | 'Registering' | 'Initializing'}`
  | 'Running'
  | `Condemned.${'Recording' | 'Announcing' | 'Deleting'}`
  | `Terminating.${'Draining' | 'SettingDeadline' | 'Stalled'}`;

type S = ClaimSituation;
const condemned = (s: S): boolean => !s.deleting && s.condemned;
const provisioning = (s: S): boolean => !s.deleting && !s.condemned && !s.initialized;
const overran = (s: S): boolean => s.deleting && !s.needsDeadline && s.now >= s.overrunsAt;

const guards = {
  launched: (s: S) => s.launched || s.registered,
  notLaunched: (s: S) => provisioning(s) && !s.launched && !s.registered,
  registered: (s: S) => s.registered,
  notRegistered: (s: S) => provisioning(s) && !s.registered,
  initialized: (s: S) => s.initialized,
  notInitialized: provisioning,
  condemned,
  reprieved: (s: S) => !s.deleting && !s.condemned,
  statusWritten: (s: S) => condemned(s) && s.recorded,
  statusLost: (s: S) => condemned(s) && !s.recorded,
  eventRecorded: (s: S) => condemned(s) && s.announced,
  grantedAnew: (s: S) => condemned(s) && !(s.recorded && s.announced),
  deleted: (s: S) => s.deleting,
  nameReused: (s: S) => !s.deleting,
  needsDeadline: (s: S) => s.deleting && s.needsDeadline,
  deadlineSet: (s: S) => !s.needsDeadline,
  overran,
  backInTime: (s: S) => !overran(s),
};

export const claimMachine = setup({
  types: { events: {} as FactsEvent<ClaimSituation> },
  guards: onFacts(guards),
}).createMachine({
  id: 'NodeClaim',
  description: 'Which write does this claim need next?',
  initial: 'Provisioning',
  states: {
    Provisioning: {
      description: 'Karpenter is bringing the machine up.',
      initial: 'Launching',
      on: {
        FACTS: [
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'condemned', target: 'Condemned' },
          { guard: 'initialized', target: 'Running' },
        ],
      },
      states: {
        Launching: {
          description: 'No instance yet.',
          on: { FACTS: { guard: 'launched', target: 'Registering' } },
        },
        Registering: {
          description: 'An instance, but no Node yet.',
          on: {
            FACTS: [
              { guard: 'registered', target: 'Initializing' },
              { guard: 'notLaunched', target: 'Launching' },
            ],
          },
        },
        Initializing: {
          description: 'Its Node is not ready for pods yet.',
          on: { FACTS: { guard: 'notRegistered', target: 'Registering' } },
        },
      },
    },
    Running: {
      description: 'In service.',
      on: {
        FACTS: [
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'condemned', target: 'Condemned' },
          { guard: 'notInitialized', target: 'Provisioning' },
        ],
      },
    },
    Condemned: {
      description: 'Its node is overdue and has a slot.',
      initial: 'Recording',
      on: {
        FACTS: [
          { guard: 'deleted', target: 'Terminating' },
          { guard: 'reprieved', target: 'Running' },
        ],
      },
      states: {
        Recording: {
          description: 'Its status must say why.',
          on: { FACTS: { guard: 'statusWritten', target: 'Announcing' } },
        },
        Announcing: {
          description: 'An Event must say why.',
          on: {
            FACTS: [
              { guard: 'statusLost', target: 'Recording' },
              { guard: 'eventRecorded', target: 'Deleting' },
            ],
          },
        },
        Deleting: {
          description: 'Checked live once more, then deleted.',
          on: { FACTS: { guard: 'grantedAnew', target: 'Recording' } },
        },
      },
    },
    Terminating: {
      description: 'Deleted. Karpenter ends the instance.',
      initial: 'Draining',
      on: { FACTS: { guard: 'nameReused', target: 'Provisioning' } },
      states: {
        Draining: {
          description: 'Karpenter is removing its pods.',
          on: {
            FACTS: [
              { guard: 'needsDeadline', target: 'SettingDeadline' },
              { guard: 'overran', target: 'Stalled' },
            ],
          },
        },
        SettingDeadline: {
          description: 'It needs a time by which its pods must be gone.',
          on: { FACTS: { guard: 'deadlineSet', target: 'Draining' } },
        },
        Stalled: {
          description: 'Something blocks the termination.',
          on: { FACTS: { guard: 'backInTime', target: 'Draining' } },
        },
      },
    },
  },
});

export const claimChart = chartOf<ClaimSituation, ClaimState>(claimMachine, guards);
