// Elements are only ever built here, and a string only ever becomes a text node.

export const $ = (id) => document.getElementById(id);
export const narrow = matchMedia("(max-width: 700px)");

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

// A browser draws controls as boxes, and lets the others turn round the text that follows them.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const plain = (child) => (typeof child === "string" ? child.replace(UNSEEN, "") : child);
const present = (children) => children.flat(Infinity).filter(Boolean).map(plain);

export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag), attributes, children);
  element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Replaces the content, and keeps the focus and the open folds, which are known by their data-key.
export function draw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const folds = [...parent.querySelectorAll("details[data-key]")].map((fold) => [fold.dataset.key, fold.open]);
  parent.replaceChildren(...present(children));
  for (const [key, open] of folds) keyed(key, parent)?.toggleAttribute("open", open);
  // No other button takes the place of one that is gone, as the next key would press it.
  if (focused) (keyed(focused.dataset.key, parent) ?? Object.assign(parent, { tabIndex: -1 })).focus({ preventScroll: true });
}

export const keyed = (key, within = document) => (key ? within.querySelector(`[data-key="${CSS.escape(key)}"]`) : null);

export function fold(key, summary, content, open = false) {
  return h("details", { "data-key": key, open }, h("summary", { "data-key": `${key}-summary` }, summary), content);
}

export const figure = (number) => number.toLocaleString("en");
export const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Our own messages put commands between backticks.
export const prose = (text) => text.split(/`(dsh-plan [^`]*)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));

export const outLink = (url, attributes, ...content) =>
  url && url.startsWith("https://") ? h("a", { href: url, target: "_blank", rel: "noreferrer", ...attributes }, content) : h("span", {}, content);

export const state = (title, ...rest) => h("div.state", {}, h("h2", {}, title), rest);

export const more = ({ total, rows }) =>
  total > rows.length && h("li.quiet", {}, `and ${figure(total - rows.length)} more`);

const STATUSES = { needs_human: "Needs a human", done: "Done, still open", "other-repo": "Another repo", unfetched: "Not fetched" };
export const statusWords = (status) => STATUSES[status] ?? capital(status.replace(/[-_]/g, " "));
export const badge = (status, words) => h("span.badge", { "data-status": status }, words ?? statusWords(status));
export const issueLine = ({ number, title }) => [h("span.number", {}, `#${number}`), " ", h("bdi", {}, title)];
