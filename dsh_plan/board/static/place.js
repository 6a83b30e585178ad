// Where the user is. It lives in the address, so that Back, Forward and a reload all return to it.
import { $, keyed, narrow } from "./dom.js";

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
export const scroller = () => (narrow.matches ? document.querySelector("main") : document.scrollingElement);

const KEEPING_MS = 400;
const { token } = place();
let show, keeping;

// What an address has no room for goes with its entry in the history.
function keep() {
  clearTimeout(keeping);
  const folds = [...$("plan").querySelectorAll("details[data-key]")].map((fold) => [fold.dataset.key, fold.open]);
  if (folds.length) history.replaceState({ top: scroller().scrollTop, focus: document.activeElement?.dataset.key, folds }, "");
}

async function comeBack() {
  clearTimeout(keeping);
  if (place().token !== token) return location.reload();
  const { top = 0, focus, folds = [] } = history.state ?? {};
  await show();
  for (const [key, open] of folds) keyed(key, $("plan"))?.toggleAttribute("open", open);
  if (!$("drawer").open) keyed(focus)?.focus({ preventScroll: true });
  scroller().scrollTop = top;
}

// Changes the address without a step for Back, and shows nothing.
export function note(changes, method = "replaceState") {
  const entries = Object.entries({ ...place(), ...changes }).filter(([, value]) => value);
  const hash = `#${new URLSearchParams(entries)}`;
  if (hash !== location.hash) history[method](method === "replaceState" ? history.state : null, "", hash);
}

export function go(changes) {
  keep();
  note(changes, "pushState");
  return show();
}

export function follow(showPlace) {
  show = showPlace;
  history.scrollRestoration = "manual";
  addEventListener("popstate", comeBack);
  addEventListener("beforeunload", keep);
  addEventListener("scroll", () => (clearTimeout(keeping), (keeping = setTimeout(keep, KEEPING_MS))), true);
  comeBack();
}
