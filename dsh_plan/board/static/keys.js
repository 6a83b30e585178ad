// The keyboard: shortcuts, and arrows among tabs, cards and nodes.
import { $, h } from "./dom.js";
import { go } from "./place.js";
import { board, openDrawer } from "./shell.js";

const HELP = [
  ["1 2 3 4", "Plan, graph, groom, settings"],
  ["/", "Search"],
  ["↑ ↓ ← →", "Move among cards or nodes"],
  ["j k h l", "The same"],
  ["Enter", "Open a card, or move to a node"],
  ["Esc", "Close the panel, or clear the search"],
  ["s", "Start the package that has the focus"],
  ["p", "Pin it, or take the pin back"],
  ["d", "Defer it, or take the deferral back"],
  ["x", "Mark it done"],
  ["b", "Give it back"],
  ["r", "Read its brief"],
  ["g", "Show it in the graph"],
  ["a d o", "On a finding: accept it, dismiss it, or open it on GitHub"],
  ["u", "Undo the last change"],
];
const DIRECTIONS = { ArrowDown: [0, 1], ArrowUp: [0, -1], ArrowLeft: [-1, 0], ArrowRight: [1, 0], j: [0, 1], k: [0, -1], h: [-1, 0], l: [1, 0] };
const tabs = [...document.querySelectorAll("[role=tab]")];

const help = () => go({ keys: 1 });

export function drawKeys() {
  const row = ([keys, words]) => [h("dt", {}, keys.split(" ").map((key) => h("kbd", {}, key))), h("dd", {}, words)];
  openDrawer("Keys", h("dl.keys", {}, HELP.map(row)));
}

function choose(tab) {
  tab.click();
  tab.focus();
}

const stops = () => [...document.querySelectorAll("details[open] .card .open, button.node")].filter((one) => one.offsetParent);

// The nearest stop that lies wholly beyond this one's edge, and at best in line with it.
function nearest(from, [across, down]) {
  const own = from.getBoundingClientRect();
  const distance = (stop) => {
    const box = stop.getBoundingClientRect();
    const ahead = across ? (across > 0 ? box.left - own.right : own.left - box.right) : down > 0 ? box.top - own.bottom : own.top - box.bottom;
    const aside = Math.abs(across ? box.top - own.top : box.left - own.left);
    return ahead < 0 || (down && aside > 1) ? Infinity : ahead * 10 + aside;
  };
  const ranked = stops().map((stop) => [distance(stop), stop]).filter(([length]) => length < Infinity);
  return ranked.sort((one, other) => one[0] - other[0])[0]?.[1];
}

// The cards may still be those of an earlier search.
async function toFirstMatch() {
  await board.refresh({ cached: true });
  if (document.activeElement === $("search")) stops()[0]?.focus();
}

function actionFor({ key, target, repeat }) {
  if (target === $("search") && (key === "ArrowDown" || key === "Enter")) return toFirstMatch;
  if (target.matches("input:not([type=checkbox]), select")) return null;
  const card = $("drawer").open ? $("detail") : target.closest("[data-card]");
  const shortcut = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  const button = !repeat && (card?.querySelector(shortcut) ?? $("toast").querySelector(shortcut));
  if (button) return () => button.click();
  if ($("drawer").open) return null;
  if (key === "?") return help;
  if (key === "/") return () => (tabs[0].click(), $("search").select(), $("search").focus());
  if (tabs[key - 1]) return () => choose(tabs[key - 1]);
  const direction = DIRECTIONS[key];
  if (!direction) return null;
  if (tabs.includes(target) && direction[0]) return () => choose(tabs.at((tabs.indexOf(target) + direction[0]) % tabs.length));
  const from = target.closest(".card")?.querySelector(".open") ?? target.closest(".node");
  if (from) return () => nearest(from, direction)?.focus();
  return key === "j" ? () => stops()[0]?.focus() : null;
}

$("keys").addEventListener("click", help);
addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
