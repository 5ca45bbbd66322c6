import { initialTransition, transition, type AnyMachineSnapshot, type AnyStateMachine, type StateValue } from 'xstate';

/** The one event of every chart: all that is known of an object, the time included. */
export interface FactsEvent<Situation> {
  type: 'FACTS';
  situation: Situation;
}

export type Guards<Situation> = Record<string, (situation: Situation) => boolean>;
type EventGuard<Situation> = (args: { event: FactsEvent<Situation> }) => boolean;

/** Turns predicates on a situation into XState guards of the same names. */
export function onFacts<Situation, Name extends string>(
  guards: Record<Name, (situation: Situation) => boolean>,
): Record<Name, EventGuard<Situation>> {
  const entries = Object.entries<(situation: Situation) => boolean>(guards);
  return Object.fromEntries(
    entries.map(([name, holds]): [string, EventGuard<Situation>] => [name, ({ event }) => holds(event.situation)]),
  ) as Record<Name, EventGuard<Situation>>;
}

export type ChartName = 'Node' | 'NodeClaim' | 'Pod';

export interface Transition {
  chart: ChartName;
  name: string;
  from: string;
  to: string;
  at: number;
}

export interface Chart<Situation, State extends string> {
  machine: AnyStateMachine;
  initial: State;
  /** The states that an object passes through until the facts move it no further. Empty if it stays. */
  route(from: State, situation: Situation): readonly State[];
}

function pathOf(value: StateValue): string {
  if (typeof value === 'string') return value;
  const [parent, child] = Object.entries(value)[0] as [string, StateValue];
  return `${parent}.${pathOf(child)}`;
}

export function chartOf<Situation, State extends string>(
  machine: AnyStateMachine,
  guards: Guards<Situation>,
): Chart<Situation, State> {
  const [first] = initialTransition(machine) as [AnyMachineSnapshot, unknown];
  const initial = pathOf(first.value as StateValue) as State;
  const predicates = Object.values(guards);
  // The charts have no context, so a route depends only on its start and on which guards hold.
  // Remembering routes turns 50,000 transitions at start-up into a few dozen.
  const routes = new Map<State, Map<number, State[]>>();

  function walk(from: State, situation: Situation): State[] {
    const value = from
      .split('.')
      .reduceRight<StateValue>((child, parent) => (child ? { [parent]: child } : parent), '');
    let snapshot = machine.resolveState({ value, context: {} }) as AnyMachineSnapshot;
    const states = [from];
    for (;;) {
      [snapshot] = transition(machine, snapshot, { type: 'FACTS', situation }) as [AnyMachineSnapshot, unknown];
      const state = pathOf(snapshot.value as StateValue) as State;
      if (state === states.at(-1)) return states.slice(1);
      if (states.includes(state)) throw new Error(`The ${machine.id} chart does not settle: ${states.join(' > ')}`);
      states.push(state);
    }
  }

  return {
    machine,
    initial,
    route(from, situation) {
      let holding = 0;
      for (const holds of predicates) holding = holding * 2 + Number(holds(situation));
      let known = routes.get(from);
      if (!known) routes.set(from, (known = new Map<number, State[]>()));
      let route = known.get(holding);
      if (!route) known.set(holding, (route = walk(from, situation)));
      return route;
    },
  };
}

/** Moves an object to where the facts put it. Reaching its first state is no transition. */
export function advance<Situation extends { now: number }, State extends string>(
  chart: Chart<Situation, State>,
  name: string,
  from: State | undefined,
  situation: Situation,
  log: Transition[],
): State {
  let state = from ?? chart.initial;
  for (const to of chart.route(state, situation)) {
    if (from) log.push({ chart: chart.machine.id as ChartName, name, from: state, to, at: situation.now });
    state = to;
  }
  return state;
}
