import type { Moment } from '@deadwood/state-machines';

export const HISTORY_BOUNDS = { nodes: 500, perNode: 20, recent: 40 };

function append(moments: Moment[], moment: Moment, bound: number): Moment[] {
  if (moments.push(moment) > bound) moments.shift();
  return moments;
}

/** The last transitions of the nodes that changed last. It outlives a node, so that a link to one still says what happened. */
export class History {
  /** Of all nodes, oldest first. */
  readonly recent: Moment[] = [];
  readonly #byNode = new Map<string, Moment[]>();

  add(moment: Moment): void {
    append(this.recent, moment, HISTORY_BOUNDS.recent);
    const moments = append(this.of(moment.node), moment, HISTORY_BOUNDS.perNode);
    // A Map keeps the order of insertion, so its first key is the node that has been quiet longest.
    this.#byNode.delete(moment.node);
    this.#byNode.set(moment.node, moments);
    if (this.#byNode.size > HISTORY_BOUNDS.nodes) this.#byNode.delete(this.#byNode.keys().next().value ?? '');
  }

  of(node: string): Moment[] {
    return this.#byNode.get(node) ?? [];
  }
}
