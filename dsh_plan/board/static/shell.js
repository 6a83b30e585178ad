// What all views share: the last answer, the drawer, and the lines of feedback.
import { $, draw, h, prose } from "./dom.js";
import { go } from "./place.js";

// main.js fills in the functions, so that the views need not import it.
export const board = { view: null, refresh: null, sync: null };

export const NO_DRAWER = { issue: null, brief: null, script: null, keys: null };
export const showIssue = (issue) => go({ ...NO_DRAWER, issue });
export const showBrief = (brief) => go({ ...NO_DRAWER, brief });
export const showGraph = (node) => go({ ...NO_DRAWER, tab: "graph", node });
export const closeDrawer = () => go(NO_DRAWER);

const FADING_MS = 15_000;

// A line gives way to the next one, unless it is `lasting`. `offer` is a button.
export function say(message, { failed = false, lasting = failed, offer } = {}) {
  const dismiss = failed && h("button.plain", { onclick: () => line.remove() }, "Dismiss");
  const text = h("span", {}, typeof message === "string" ? prose(message) : message);
  const line = h(failed ? "div.failed" : "div", { "data-lasting": lasting }, text, offer, dismiss);
  for (const old of $("toast").querySelectorAll(":scope > :not([data-lasting])")) old.remove();
  $("toast").append(line);
  const fade = () => (line.matches(":hover, :focus-within") ? setTimeout(fade, FADING_MS) : line.remove());
  if (!lasting) setTimeout(fade, FADING_MS);
  if (document.activeElement?.matches(":focus-visible")) document.activeElement.scrollIntoView({ block: "nearest" });
  return line;
}

export const dismissFailures = () => $("toast").querySelectorAll(".failed").forEach((line) => line.remove());

export function copyButton(words, text, what) {
  const onclick = () =>
    navigator.clipboard.writeText(text).then(
      () => say(`Copied ${what}.`),
      () => say("The browser refused to copy. Select the text instead.", { failed: true }),
    );
  return h("button.primary", { onclick, "data-key": "copy" }, words);
}

export function openDrawer(title, ...content) {
  const close = h("button", { onclick: closeDrawer, "data-key": "close" }, "Close");
  const isOther = $("drawer-title")?.textContent !== title || !$("drawer").open;
  if (isOther) $("drawer-body").replaceChildren();
  draw($("drawer-body"), h("header", {}, h("h2", { id: "drawer-title" }, title), close), content);
  if (!$("drawer").open) $("drawer").showModal();
  // A modal dialog makes all outside it inert.
  if ($("toast").parentElement !== $("drawer")) $("drawer").append($("toast"));
  if (isOther) close.focus();
}

export function hideDrawer() {
  $("drawer").close();
  if ($("toast").parentElement !== document.body) document.body.append($("toast"));
}

// A selection that is released outside the panel, and the second half of a double click on a card, are clicks too.
let pressed;
$("drawer").addEventListener("pointerdown", (event) => (pressed = event.target));
$("drawer").addEventListener("pointerup", (event) => (pressed = event.target === pressed && pressed));
$("drawer").addEventListener("click", (event) => pressed === $("drawer") && event.target === pressed && event.detail < 2 && closeDrawer());
$("drawer").addEventListener("cancel", closeDrawer);
// Before the first click on a page, Esc closes a dialog with no "cancel".
$("drawer").addEventListener("close", () => !$("drawer").open && $("drawer").contains($("toast")) && closeDrawer());
