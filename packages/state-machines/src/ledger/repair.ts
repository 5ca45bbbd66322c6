/** A repair as the ledger stores it: its fault, the steps that it has begun, and its plan of those to come. */
import * as z from 'zod/mini';
import { stepSchema, templateSchema, type Step } from '../ladder.ts';
import { flag, many, someText, someTime, text, time, timeOrNever } from '../stored.ts';

export const TRIGGERS = ['unreachable', 'not_ready', 'condition', 'uninitialized', 'flapping', 'manual'] as const;
export type Trigger = (typeof TRIGGERS)[number];

export const isForNotReady = ({ trigger }: { trigger: Trigger }): boolean =>
  trigger === 'unreachable' || trigger === 'not_ready';

/** The states of the Repair chart, and how a repair can end. */
export const OUTCOMES = ['Replaced', 'Recovered', 'Cancelled', 'WorkloadsDown', 'Exhausted'] as const;
export type Outcome = (typeof OUTCOMES)[number];
export const PHASES = [
  'Waiting',
  'Step.Starting',
  'Step.Running',
  'Step.Stalled',
  'Step.Stopping',
  'Settling',
  'Unconfirmed',
  'Terminating',
  'Recovering',
  'Ended',
  'Over',
] as const;
export type Phase = (typeof PHASES)[number];

export const STEP_RESULTS = ['Succeeded', 'Failed', 'TimedOut', 'Skipped'] as const;
export type StepResult = (typeof STEP_RESULTS)[number];

/** How far a step has come. */
export const progressSchema = z.object({
  /** When it was granted. This tells it from every other step of its repair. */
  at: time,
  /** When its first write was seen to have landed. Its timeout counts from here. */
  startedAt: someTime,
  result: z.optional(z.enum(STEP_RESULTS)),
  resultAt: someTime,
  /** What is in its way, or why it was skipped. */
  note: someText,
  /** When the repair moved on. Until then it is the step in hand. */
  endedAt: someTime,
  /** The key of the fault that it ran for, if the repair has turned to another since. */
  ranFor: someText,
  /** For an approval: the person was told that the machine would be deleted next. */
  ofDeletion: flag,
  /** For an approval: no deletion was in the plan when it ended, so it allows none. */
  withoutDeletion: flag,
  /** The request for that approval named all the local data that the node has. */
  coversData: flag,
  /** This and the rest are only for a deletion. */
  forceAfter: z.optional(timeOrNever),
  /** No new attempt may be made. The slot stays taken until no earlier attempt can still land. */
  cancelled: flag,
  deleted: flag,
  /** Karpenter has been seen at work since the deletion. */
  answered: flag,
});
export type Progress = z.output<typeof progressSchema>;

export const takenSchema = z.intersection(stepSchema, progressSchema);
export type TakenStep = Step & Progress;
export type Taken<Action extends Step['action']> = Extract<TakenStep, { action: Action }>;
/** Permission to delete the claim. */
export type Deletion = Taken<'Replace'>;

/** Where to look for the objects of one step, which carry the repair's name. It is noted at the grant, before they are made. */
const created = z.object({
  repair: text,
  action: z.literal(stepSchema.def.options.map(({ shape }) => shape.action.def.values[0]!)),
  at: time,
  template: z.optional(templateSchema),
});
export type Created = z.output<typeof created>;

const fault = z.object({
  /** The rule that makes it a fault. It is empty where an older ledger did not say, until the node shows it. */
  key: text,
  what: text,
  since: time,
  /** When the repair took it on. */
  at: time,
});
export type RepairFault = z.output<typeof fault>;

/**
 * An approval from the plan of one fault, which is still owed while the node is repaired for another. In a memory, `what`
 * is the condition that it is owed for, as `Type=Status`.
 */
export const owedSchema = z.object({ what: someText, fault: text, timeout: timeOrNever });
export type OwedApproval = z.output<typeof owedSchema>;

/** What a repair's record and its log lines say of its node, which they outlive. */
const about = z.object({
  /** Of its Repair object. */
  name: text,
  at: time,
  node: text,
  providerId: text,
  zone: text,
  instanceType: someText,
  image: someText,
  policy: someText,
  fault: z.optional(z.object({ type: text, status: someText, reason: someText, message: someText, since: time })),
});
export type About = z.output<typeof about>;

/** The pods of one owner that a repair displaces. */
const workload = z.object({
  /** For example `Deployment/web`. */
  owner: text,
  namespace: text,
  displaced: z.number(),
  /** Unset while they all still serve. */
  downSince: someTime,
  /** When they served again on the node itself. They may go down once more. */
  returnedAt: someTime,
  /** The longest of its earlier outages in this repair. */
  downFor: z.optional(z.number()),
  /** Pods that were created from this time on are their replacements. */
  replacedFrom: time,
  /** How many of those new pods make up for the pods of other repairs. */
  takenByOthers: z.optional(z.number()),
  /** A StatefulSet's pods come back under their names, and none stands in for another. */
  pods: z.optional(many(text)),
  /** When as many were Ready elsewhere. */
  backAt: someTime,
});
export type Workload = z.output<typeof workload>;

/** The claims of the local volumes that go with a repair's machine. Each leaves the list once it has been deleted. */
const localData = z.object({
  claims: many(z.object({ namespace: text, name: text, uid: someText })),
  /** This repair deleted the machine. If someone else did, its disks may have been saved. */
  destroyed: flag,
  /** Why a claim could not be deleted. */
  refusal: someText,
});
export type LocalData = z.output<typeof localData>;

export const repairSchema = z.object({
  /** For people who read the ledger. It may be cut short. */
  claim: text,
  pool: text,
  capacityType: text,
  trigger: z.enum(TRIGGERS),
  /** Its state in the Repair chart. */
  phase: z.enum(PHASES),
  /** `deadwood replace` has none. */
  fault: z.optional(fault),
  /** The fault that NotReady interrupted. The repair returns to it if the node comes back. */
  interrupted: z.optional(z.extend(fault, { trigger: z.enum(TRIGGERS) })),
  /** The steps that have been granted or skipped, in order. */
  steps: many<TakenStep>(takenSchema),
  /** The steps to come. */
  plan: many(stepSchema),
  /** The plan has changed so that the step in hand is no longer the one to run. */
  overtaken: flag,
  owed: z.optional(owedSchema),
  /** How many approvals it has had. Each needs an annotation of its own. */
  approvals: z.optional(z.number()),
  /** How often NotReady has interrupted a check. */
  retests: z.optional(z.number()),
  /** A person has said that the last cure did not work. */
  confirmed: flag,
  /** What it keeps on the node until it ends. A cordon comes with the taint. */
  marks: z.optional(z.enum(['taint', 'cordon'])),
  /** When the fault first seemed gone after the last cure, and since when the node has been well. */
  settlingSince: someTime,
  wellSince: someTime,
  /** Set for a node young enough to count towards a repair loop, until it has been counted. */
  young: z.optional(z.object({ image: someText })),
  /** It has passed TooManyUnhealthy, to find out whether replacing helps. */
  canary: flag,
  created: z.optional(many(created)),
  localData: z.optional(localData),
  about: z.optional(about),
  /** A ledger that is nearly full leaves these out. */
  workloads: z.optional(many(workload)),
  /** When its claim was gone, or its Node where it has no claim. */
  goneAt: someTime,
  /** It stays until its record has this, or for a minute. */
  ended: z.optional(z.object({ outcome: z.enum(OUTCOMES), at: time })),
});
export type Repair = z.output<typeof repairSchema>;

export function stepInHand(repair: Repair | undefined): TakenStep | undefined {
  const last = repair?.steps.at(-1);
  return last?.endedAt === undefined ? last : undefined;
}

/** The permission to delete its claim, from the grant until that claim is gone. */
export function deletionOf(repair: Repair | undefined): Deletion | undefined {
  const step = stepInHand(repair);
  return step?.action === 'Replace' ? step : undefined;
}

/** The annotation value that gives the repair's next approval. */
export const approvalFor = ({ about, approvals = 0 }: Repair): string | undefined =>
  about && (approvals === 0 ? about.name : `${about.name}/${approvals + 1}`);
