// Draws the diagram on stdin with Mermaid, and prints as JSON its edges and the text that a reader sees in each node.
import { readFileSync } from "node:fs";
import { JSDOM } from "jsdom";

const { window } = new JSDOM("<body></body>");
Object.assign(globalThis, { window, document: window.document, CSSStyleSheet: window.CSSStyleSheet });
// jsdom lays nothing out, so everything gets one size.
window.SVGElement.prototype.getBBox = () => ({ x: 0, y: 0, width: 80, height: 20 });
window.SVGElement.prototype.getComputedTextLength = () => 80;

// Mermaid looks for the window as it loads.
const { default: mermaid } = await import("mermaid");
const source = readFileSync(0, "utf8");
const { svg } = await mermaid.render("plan", source);
const { db } = await mermaid.mermaidAPI.getDiagramFromText(source);

document.body.innerHTML = svg;
const nodes = {};
const tags = new Set();
for (const node of document.querySelectorAll("g.node")) {
  const label = node.querySelector(".nodeLabel");
  label.querySelectorAll("br").forEach((lineBreak) => lineBreak.replaceWith("\n"));
  label.querySelectorAll("*").forEach((element) => tags.add(element.localName));
  nodes[node.id.match(/flowchart-(.*)-\d+$/)[1]] = label.textContent;
}
const edges = db.getEdges().map((edge) => [edge.start, edge.end, edge.stroke === "thick"]);
console.log(JSON.stringify({ nodes, edges, tags: [...tags] }));
