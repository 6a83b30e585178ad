// Keeps the focus in its place when the cards are drawn anew, since a key acts on whichever card has it.
import { $, keyed } from "./dom.js";

// Call it before a change, and call what it returns afterwards.
export function holdFocus(focused = document.activeElement) {
  const [key, card, column] = [focused?.dataset.key, focused?.closest(".card"), focused?.closest(".column")];
  if (!column) return () => keyed(key, document.querySelector("main"))?.focus({ preventScroll: true });
  const keys = [...column.querySelectorAll(".open")].map((open) => open.dataset.key);
  const own = card?.querySelector(".open").dataset.key;
  const at = card ? keys.indexOf(own) : keys.length - 1;
  const neighbours = [...keys.slice(at + 1), ...keys.slice(0, card ? at : at + 1).reverse()];
  const { top, bottom } = focused.getBoundingClientRect();
  const wasInView = bottom > 0 && top < innerHeight;
  return () => {
    const list = $(column.id);
    if (!list) return;
    const first = (names, within) => names.map((name) => keyed(name, within)).find((one) => one?.offsetParent && one.closest("details").open);
    const next = first([key, own, ...neighbours], list) ?? first([own], list.parentElement) ?? list.querySelector("summary");
    next.focus({ preventScroll: true });
    // A mouse's user looks at the pointer, and someone who has scrolled away is reading something else.
    if (wasInView && next.matches(":focus-visible")) (next.closest(".card") ?? next).scrollIntoView({ block: "nearest" });
  };
}
