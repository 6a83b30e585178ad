// The graph tab. Wide, it draws the server's layout. Narrow, the nodes are a list with arcs beside it.
import { latestOnly } from "./api.js";
import { $, badge, count, draw, figure, h, issueLine, keyed, more, narrow, prose, state, svg } from "./dom.js";
import { note, place } from "./place.js";
import { board, showGraph, showIssue } from "./shell.js";

const WIDE = { width: 196, height: 86, across: 250, down: 104 };
const LIST = { height: 72, down: 84, gutter: 44 };
const ask = latestOnly();
// How far below the others an arrow runs that points left.
const BACKWARD = 18;
let focus = null;

export async function drawGraph() {
  const number = place().node ?? null;
  if (!board.view?.plan) return draw($("graph"), state("No plan yet", h("p", {}, "The graph shows once issues are stored.")));
  const moved = number !== focus || !$("graph").querySelector(".canvas");
  try {
    const graph = await ask("graph", number ? { issue: number } : {});
    if (!graph) return;
    focus = number;
    const left = $("graph").querySelector(".canvas")?.scrollLeft;
    draw($("graph"), graph.focus ? page(graph) : noDependencies());
    const [canvas, node] = [$("graph").querySelector(".canvas"), keyed(`node-${graph.focus}`)];
    if (node) canvas.scrollLeft = moved ? node.offsetLeft + (node.offsetWidth - canvas.clientWidth) / 2 : left;
    if (node && number && !$("drawer").open && (moved || document.activeElement === document.body)) node.focus({ preventScroll: !moved });
  } catch (error) {
    focus = null;
    // The issue in the middle may have been closed.
    if (number) return note({ node: null }), drawGraph();
    draw($("graph"), state("The graph cannot be shown", h("p", {}, prose(error.message))));
  }
}

function noDependencies() {
  return state("No dependencies", h("p", {}, prose('Write "Blocked by #3" in an issue, or run `dsh-plan depend`, and the graph shows here.')));
}

function page(graph) {
  const middle = graph.nodes.find((node) => node.node === graph.focus);
  const go = (card, key, extra) =>
    h("li", {}, h("button.link", { onclick: () => showGraph(card.numbers[0]), "data-key": `${key}-${card.numbers[0]}` }, issueLine(card.issues[0])), extra);
  const hint = graph.edges.length
    ? "Arrows lead from a blocker to what waits for it. Choose a node to move there; +N counts its neighbours out of view."
    : "It waits for nothing, and nothing waits for it.";
  const details = h("button", { onclick: () => showIssue(middle.numbers[0]), "data-key": "graph-details" }, "Details");
  const hubs = graph.hubs.map((card) => go(card, "hub", h("span.quiet", {}, count(card.holdsUp, card.id ? "package" : "issue"))));
  const chain = graph.chain.rows.map((card) => go(card, "chain", badge(card.status)));
  return [
    h("header", {}, h("div", {}, h("h2", {}, `Around ${middle.id ?? `#${middle.numbers[0]}`}`), h("p.quiet", {}, hint)), details),
    h("div.canvas", { role: "group", "aria-label": "Dependencies" }, picture(graph)),
    h(
      "div.places",
      {},
      hubs.length > 0 && h("section", {}, h("h4", {}, "Holding up the most"), h("ol", {}, hubs)),
      chain.length > 0 &&
        h("section", {}, h("h4", {}, `Longest chain: ${count(graph.chain.total, "package")}, with bold arrows`), h("ol", {}, chain, more(graph.chain))),
    ),
  ];
}

function picture(graph) {
  const { boxes, path, width, height } = narrow.matches ? asList(graph) : asColumns(graph);
  const head = (id) =>
    svg("marker", { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0 0 8 4 0 8z" }));
  const arrows = graph.edges.map((edge) => {
    const kind = edge.closesCycle ? "cycle" : edge.onLongestChain ? "chain" : "usual";
    return svg("path", { class: `edge ${kind}`, d: path(edge), "marker-end": `url(#head-${kind})` });
  });
  const heads = ["cycle", "chain", "usual"].map((kind) => head(`head-${kind}`));
  const nodes = graph.nodes.map((node) => sized(box(node, graph), boxes[node.node]));
  return sized(h("div.picture", {}, svg("svg", { width, height, "aria-hidden": "true" }, heads, arrows), nodes), { width, height });
}

function sized(element, lengths) {
  for (const [name, pixels] of Object.entries(lengths)) element.style[name] = `${pixels}px`;
  return element;
}

function asColumns({ nodes, height }) {
  const point = ([column, row]) => [column * WIDE.across, row * WIDE.down];
  const spots = Object.fromEntries(nodes.map((node) => [node.node, point(node.spot)]));
  const path = ({ from, to, route, closesCycle }) => {
    const [side, down] = closesCycle ? [-1, BACKWARD] : [1, 0];
    const [near, far] = closesCycle ? [WIDE.width, 0] : [0, WIDE.width];
    const through = closesCycle ? route.map(point).reverse() : route.map(point);
    let [x, y] = [spots[from][0], spots[from][1] + down];
    const first = `M${x + far} ${y}`;
    const steps = [...through, [spots[to][0], spots[to][1] + down]].map(([nextX, nextY]) => {
      const bend = (x + far + nextX + near) / 2 - 4 * side;
      const step = `H${x + far}C${bend} ${y} ${bend} ${nextY} ${nextX + near - 9 * side} ${nextY}h${8 * side}`;
      [x, y] = [nextX, nextY];
      return step;
    });
    return first + steps.join("");
  };
  const boxes = Object.entries(spots).map(([name, [x, y]]) => [name, { left: x, top: y - WIDE.height / 2, width: WIDE.width, height: WIDE.height }]);
  const width = Math.max(...Object.values(spots).map(([x]) => x)) + WIDE.width;
  return { boxes: Object.fromEntries(boxes), path, width, height: height * WIDE.down };
}

function asList({ nodes }) {
  const width = $("graph").clientWidth - 26;
  const rows = Object.fromEntries(nodes.map((node, row) => [node.node, row]));
  const path = ({ from, to }) => {
    const [start, end] = [rows[from] * LIST.down + 48, rows[to] * LIST.down + 24];
    const x = Math.max(-6, LIST.gutter - 18 - 6 * Math.abs(rows[to] - rows[from]));
    return `M${LIST.gutter} ${start}C${x} ${start} ${x} ${end} ${LIST.gutter - 9} ${end}h8`;
  };
  const boxes = nodes.map((node, row) => [node.node, { left: LIST.gutter, top: row * LIST.down, width: width - LIST.gutter, height: LIST.height }]);
  return { boxes: Object.fromEntries(boxes), path, width, height: (nodes.length - 1) * LIST.down + LIST.height };
}

function box(node, graph) {
  const status = { "data-status": node.status };
  if (!node.numbers) return h("div.node.outside", status, h("span.title", {}, node.name), h("span.foot", {}, badge(node.status)));
  const isMiddle = node.node === graph.focus;
  const onclick = () => (isMiddle ? showIssue : showGraph)(node.numbers[0]);
  const unseen = node.moreBlockers + node.moreWaiters;
  const others = node.numbers.slice(1).map((number) => ` #${number}`).join("");
  const names = new Map(graph.nodes.map((one) => [one.node, one.id ?? one.name ?? `#${one.numbers[0]}`]));
  const blockers = graph.edges.filter((edge) => edge.to === node.node).map((edge) => names.get(edge.from));
  const title = [...node.issues.map((line) => `#${line.number} ${line.title}`), blockers.length > 0 && `Waits for ${blockers.join(", ")}`];
  return h(
    "button.node",
    { ...status, onclick, "data-key": `node-${node.node}`, "aria-current": isMiddle && "true", title: title.filter(Boolean).join("\n") },
    h("span.title", {}, issueLine(node.issues[0])),
    h(
      "span.foot",
      {},
      badge(node.status, node.isNext ? "Next" : undefined),
      others && h("span.quiet.with", {}, `with${others}`),
      unseen > 0 && h("span.chip", { title: `${figure(node.moreBlockers)} more before it, ${figure(node.moreWaiters)} more after it` }, `+${figure(unseen)}`),
    ),
  );
}
