import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { getAdjacencyMap, toDirectedGraph } from 'xstate/graph';
import type { Chart } from './chart.ts';
import { claimChart } from './node-claim.ts';
import { nodeChart } from './node.ts';
import { podChart } from './pod.ts';

const flag = [false, true];
const time = [0, 2];
const flags = (...names: string[]) => Object.fromEntries(names.map((name) => [name, flag]));

/** Every combination of the values of each fact, at the time 1. */
const situations = (facts: Record<string, unknown[]>) =>
  Object.entries(facts).reduce(
    (all, [fact, values]) => all.flatMap((situation) => values.map((value) => ({ ...situation, [fact]: value }))),
    [{ now: 1 }],
  );

const CHARTS: Record<string, [Chart<any, any>, object[]]> = {
  Node: [
    nodeChart,
    situations({
      ...flags('deleting', 'starting', 'held', 'granted'),
      ...{ health: ['healthy', 'notReady', 'degraded'], drain: [undefined, 'running', 'stalled', 'done'] },
      ...{ deadline: time, keepUntil: time },
    }),
  ],
  NodeClaim: [
    claimChart,
    situations({
      ...flags('launched', 'registered', 'initialized', 'condemned', 'recorded', 'announced'),
      ...{ ...flags('deleting', 'needsDeadline'), overrunsAt: time },
    }),
  ],
  Pod: [
    podChart,
    situations({
      ...flags('deleting', 'ready', 'started', 'held', 'granted'),
      ...{ finished: [undefined, 'completed', 'failed', 'evicted'], deadline: time },
    }),
  ],
};

const flatten = (graph) => [graph, ...graph.children.flatMap(flatten)];

describe.each(Object.entries(CHARTS))('the %s chart', (_, [chart, all]) => {
  const { machine } = chart;
  const graphs = flatten(toDirectedGraph(machine));
  const leaves = graphs
    .filter(({ children }) => children.length === 0)
    .map(({ stateNode }) => stateNode.path.join('.'));
  const settled = (from: string, situation: object) => chart.route(from, situation).at(-1) ?? from;

  it('has no state and no transition that a walk from its first state misses', () => {
    const events = all.map((situation) => ({ type: 'FACTS', situation }));
    const reached = Object.values(getAdjacencyMap(machine, { events })).map(({ state }) => state);
    const taken = new Set(
      reached.flatMap((state) => events.flatMap((event) => machine.getTransitionData(state, event))),
    );
    const edges = graphs.flatMap(({ edges }) => edges);

    expect(leaves.filter((leaf) => !reached.some((state) => state.matches(leaf)))).toEqual([]);
    expect(edges.length).toBeGreaterThan(leaves.length);
    expect(edges.filter(({ transition }) => !taken.has(transition)).map(({ id }) => id)).toEqual([]);
  });

  it('describes each state', () => {
    expect(graphs.filter(({ stateNode }) => !stateNode.description).map(({ id }) => id)).toEqual([]);
  });

  it('settles in the same state from every start, for every combination of facts', () => {
    expect(all.filter((situation) => new Set(leaves.map((from) => settled(from, situation))).size > 1)).toEqual([]);
  });

  it('settles where the last facts put it, whatever came before', async () => {
    const property = fc.property(fc.array(fc.constantFrom(...all), { minLength: 1 }), (history) => {
      expect(history.reduce(settled, chart.initial)).toBe(settled(chart.initial, history.at(-1)));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
