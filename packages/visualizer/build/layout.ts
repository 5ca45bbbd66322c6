/** Lays a chart out with ELK, innermost states first. */
import type { ChartDescription, ChartName, EdgeDescription, StateDescription } from '@deadwood/state-machines';
import elk, { type ElkNode } from 'elkjs';
import { FONT_SIZES, type Drawing, type DrawnEdge, type DrawnState, type Line, type Point } from '../src/drawing.ts';
import { widthOf, wrap } from './text.ts';

/** The story that each chart is there to tell. It is drawn bold, and as straight as may be. */
const MAIN_PATHS: Record<ChartName, string> = {
  Node: 'Joining Ready NotReady NotReady.Waiting NotReady.Replacing Terminating',
  NodeClaim:
    'Provisioning Provisioning.Launching Provisioning.Registering Provisioning.Initializing Running ' +
    'Condemned Condemned.Recording Condemned.Announcing Condemned.Deleting Terminating Terminating.Draining',
  Pod: 'Starting Ready Unready Unready.Waiting Unready.Evicting Terminating Finished',
};

const [PADDING, LINE_HEIGHT, LEAF_WIDTH, COUNT_WIDTH, HEADING] = [11, 15, 136, 46, 30];

const OPTIONS = {
  'elk.algorithm': 'layered',
  'elk.edgeRouting': 'ORTHOGONAL',
  'elk.padding': '[top=0,left=0,bottom=0,right=0]',
  'elk.spacing.nodeNode': '14',
  'elk.spacing.edgeNode': '12',
  'elk.spacing.edgeEdge': '8',
  'elk.spacing.edgeLabel': '1',
  'elk.layered.spacing.nodeNodeBetweenLayers': '8',
  'elk.layered.spacing.edgeNodeBetweenLayers': '12',
  'elk.layered.spacing.edgeEdgeBetweenLayers': '7',
  'elk.layered.nodePlacement.strategy': 'NETWORK_SIMPLEX',
  'elk.layered.edgeLabels.sideSelection': 'ALWAYS_UP',
  'elk.layered.considerModelOrder.strategy': 'NODES_AND_EDGES',
  'elk.layered.thoroughness': '30',
};

/** Some states and the edges among them, from their own origin. */
type Part = Pick<Drawing, 'width' | 'height' | 'states' | 'edges'>;

function moved(part: Part, by: Point): Part {
  const move = <Item extends Point>(item: Item): Item => ({
    ...item,
    x: Math.round(item.x + by.x),
    y: Math.round(item.y + by.y),
  });
  return {
    ...part,
    states: part.states.map((state) => {
      return { ...move(state), title: move(state.title), lines: state.lines.map(move), count: move(state.count) };
    }),
    edges: part.edges.map((edge) => ({ ...edge, points: edge.points.map(move), label: move(edge.label) })),
  };
}

const isMain = (chart: ChartDescription, path: string): boolean => MAIN_PATHS[chart.name].split(' ').includes(path);

async function layState(chart: ChartDescription, state: StateDescription): Promise<Part> {
  const { path, name, description, initial } = state;
  const inner = state.states.length > 0 ? await layLevel(chart, state.states) : undefined;
  const title = { text: name, x: PADDING, y: 23, width: widthOf(name, FONT_SIZES.title, 600) };
  const width = Math.ceil(Math.max(LEAF_WIDTH, Math.max(title.width + COUNT_WIDTH, inner?.width ?? 0) + 2 * PADDING));
  const lines = wrap(description, FONT_SIZES.description, width - 2 * PADDING).map((text, index): Line => {
    return { text, x: PADDING, y: HEADING + 11 + index * LINE_HEIGHT, width: widthOf(text, FONT_SIZES.description) };
  });
  const top = HEADING + lines.length * LINE_HEIGHT + PADDING - 2;
  const height = top + (inner ? inner.height + PADDING : 0);
  const { states = [], edges = [] } = inner ? moved(inner, { x: PADDING, y: top }) : {};
  const box = { x: 0, y: 0, width, height, title, lines, count: { x: width - PADDING, y: title.y } };
  const own: DrawnState = { path, description, initial, compound: Boolean(inner), main: isMain(chart, path), ...box };
  return { width, height, states: [own, ...states], edges };
}

async function layLevel(chart: ChartDescription, siblings: StateDescription[]): Promise<Part> {
  const paths = siblings.map(({ path }) => path);
  const spine = paths.filter((path) => isMain(chart, path));
  const kindOf = ({ from, to }: EdgeDescription): DrawnEdge['kind'] => {
    if (paths.indexOf(to) < paths.indexOf(from)) return 'back';
    return spine.includes(from) && spine[spine.indexOf(from) + 1] === to ? 'main' : 'side';
  };
  const edges = chart.transitions
    .filter(({ from }) => paths.includes(from))
    .map((edge) => ({ ...edge, kind: kindOf(edge) }))
    .sort((a, b) => Number(b.kind === 'main') - Number(a.kind === 'main'));
  const stray = edges.find(({ to }) => !paths.includes(to));
  if (stray) throw new Error(`Only edges between siblings can be drawn, not ${stray.from} to ${stray.to}`);
  const guardWidth = ({ guard, kind }: (typeof edges)[number]): number =>
    widthOf(guard, FONT_SIZES.guard, kind === 'main' ? 600 : 400);

  const parts = await Promise.all(siblings.map((state) => layState(chart, state)));
  const graph = await new elk.default().layout<ElkNode>({
    id: 'level',
    layoutOptions: OPTIONS,
    children: parts.map(({ width, height }, index) => ({ id: paths[index] ?? '', width, height })),
    // Ways back are laid out as if they led forward, so that they do not decide the order of the states.
    edges: edges.map((edge, index) => ({
      id: `edge ${index}`,
      sources: [edge.kind === 'back' ? edge.to : edge.from],
      targets: [edge.kind === 'back' ? edge.from : edge.to],
      labels: [{ text: edge.guard, width: guardWidth(edge), height: LINE_HEIGHT }],
      layoutOptions: { 'elk.layered.priority.straightness': edge.kind === 'main' ? '100' : '0' },
    })),
  });

  const placed = parts.map((part, index) => moved(part, graph.children?.[index] as Point));
  const routed = edges.map((edge, index): DrawnEdge => {
    const { sections = [], labels = [] } = graph.edges?.[index] ?? {};
    const points = sections.flatMap(({ startPoint, bendPoints = [], endPoint }) => [
      startPoint,
      ...bendPoints,
      endPoint,
    ]);
    const { x, y } = labels[0] as Point;
    const label = { text: edge.guard, x, y: y + 11, width: guardWidth(edge) };
    return { ...edge, label, points: edge.kind === 'back' ? points.reverse() : points };
  });
  return {
    width: Math.ceil(graph.width ?? 0),
    height: Math.ceil(graph.height ?? 0),
    states: placed.flatMap(({ states }) => states),
    edges: [...routed, ...placed.flatMap((part) => part.edges)],
  };
}

export async function layOut(chart: ChartDescription): Promise<Drawing> {
  const margin = 10;
  const { width, height, ...rest } = moved(await layLevel(chart, chart.states), { x: margin, y: margin });
  const { name, description } = chart;
  return { name, description, width: width + 2 * margin, height: height + 2 * margin, ...rest };
}
