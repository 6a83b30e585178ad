// What all views share: the last answer, the drawer, and the line of feedback.
import { $, draw, h, keyed, prose } from "./dom.js";

// main.js fills in the functions, so that the views need not import it.
export const board = { view: null, refresh: null, showIssue: null, showGraph: null };

let fading, opener;

export function say(message, { failed = false, lasting = failed, undo } = {}) {
  clearTimeout(fading);
  const clear = () => draw($("toast"));
  const dismiss = failed && h("button.plain", { onclick: clear }, "Dismiss");
  const undoing = undo && h("button.plain", { onclick: undo }, "Undo");
  draw($("toast"), h(failed ? "div.failed" : "div", {}, h("span", {}, prose(message)), undoing, dismiss));
  if (!lasting) fading = setTimeout(clear, 10_000);
}

export function openDrawer(title, ...content) {
  const close = h("button", { onclick: closeDrawer, "data-key": "close" }, "Close");
  draw($("drawer-body"), h("header", {}, h("h2", { id: "drawer-title" }, title), close), content);
  if ($("drawer").open) return;
  opener = document.activeElement?.dataset.key;
  $("drawer").showModal();
  // A modal dialog makes all outside it inert.
  draw($("toast"));
  $("drawer").append($("toast"));
}

export const closeDrawer = () => $("drawer").close();

// The second half of a double click on a card lands on the backdrop.
$("drawer").addEventListener("click", (event) => event.target === $("drawer") && event.detail < 2 && closeDrawer());
$("drawer").addEventListener("close", () => {
  if ($("drawer").open) return;
  document.body.append($("toast"));
  // What opened the drawer may have been drawn anew since.
  if (!$("plan").parentElement.contains(document.activeElement)) keyed(opener, $("plan").parentElement)?.focus();
});
