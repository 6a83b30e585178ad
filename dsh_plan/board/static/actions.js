// The buttons that change the plan.
import { call } from "./api.js";
import { h, prose } from "./dom.js";
import { go } from "./place.js";
import { board, dismissFailures, NO_DRAWER, say, showBrief, showGraph, showIssue } from "./shell.js";

const PLACES = { branch: "on a new branch", worktree: "in a new worktree", here: "without a branch" };
const where = () => (localStorage.getItem("where") in PLACES ? localStorage.getItem("where") : "branch");

// By first issue, the answer to each start on this page, for as long as that start holds.
export const starts = new Map();
// Changes are sent in the order of their clicks. Starts may wait for GitHub, so they have a queue of their own.
const queues = { starts: Promise.resolve(), others: Promise.resolve() };
const pending = new Set();
let inputs = 0;
addEventListener("keydown", () => inputs++, true);
addEventListener("click", (event) => event.detail < 2 && inputs++, true);

export function act(doing, path, body, then = (answer) => say(answer.message), refresh = board.refresh) {
  const [request, queue] = [JSON.stringify([path, body]), path === "next" ? "starts" : "others"];
  // The same request is on its way, and its line says so.
  if (pending.has(request)) return;
  pending.add(request);
  dismissFailures();
  const line = say(`${doing}…`, { lasting: true });
  queues[queue] = queues[queue].then(async () => {
    try {
      await then(await call("POST", path, body).finally(refresh));
    } catch (error) {
      say(withButtons(error.parts ?? [error.message], path === "next" && body), { failed: true });
    } finally {
      line.remove();
      pending.delete(request);
    }
  });
}

export const offer = (words, letter, onclick) => h("button.plain", { onclick, "aria-keyshortcuts": letter }, words);

function report({ message, next, undo, moves }) {
  for (const { issue, after } of moves) if (after.status !== "in_progress") starts.delete(issue);
  const undoing = undo && offer("Undo", "u", () => act("Undoing", "undo", { step: undo }, report));
  // Unlike a warning, this message quotes no issue, so the command in it is our own.
  const pieces = `${message} ${next ? `Next: ${next}.` : "Nothing is ready."}`.split(/`dsh-plan why (\d+)`/);
  const parts = pieces.map((piece, at) => (at % 2 ? { action: "why", values: [piece], words: `the card of #${piece}` } : piece));
  say(withButtons(parts), { offer: undoing });
}

const mark = (card, action) => act("Replanning", "override", { issue: card.numbers, action: card.mark === action ? "clear" : action }, report);
const stop = (id) => act("Replanning", "stop", { id: String(id) }, report);
const done = (id) => act("Replanning", "done", { id }, report);

function start(body) {
  const before = inputs;
  act(board.view.offline ? `Starting ${body.id}` : `Starting ${body.id}: checking it on GitHub`, "next", body, async (started) => {
    const [first] = started.package.issues;
    starts.set(first, started);
    // Someone who has gone on to other things meanwhile is not interrupted.
    if (inputs === before) await showBrief(first);
    say(`Started ${started.package.id}.`, { offer: inputs !== before && offer("Show the brief", null, () => showBrief(first)) });
  });
}

// By name, what the button in a remedy does. `refused` is the start that it answers.
const REMEDIES = {
  next: () => go({ ...NO_DRAWER, tab: null }),
  plan: () => go({ ...NO_DRAWER, tab: null }),
  sync: () => board.sync(),
  why: showIssue,
  done,
  stop,
  "stop-current": stop,
  force: (_, refused) => start({ ...refused, force: true }),
  stack: (_, refused) => start({ ...refused, stack: true, where: refused.where === "here" ? "branch" : refused.where }),
  worktree: (_, refused) => start({ ...refused, where: "worktree" }),
  "no-worktree": (_, refused) => start({ ...refused, where: "branch" }),
  "no-branch": (_, refused) => start({ ...refused, where: "here", stack: false }),
};

// A message of ours, in parts: text, and the actions that it offers.
export function withButtons(parts, refused) {
  const button = ({ action, values, words }) =>
    h("button.remedy", { onclick: () => (dismissFailures(), REMEDIES[action](values[0], refused)) }, words);
  return parts.map((part) => (typeof part === "string" ? prose(part) : button(part)));
}

// A card has room for few buttons. The others are there unseen, for their keys.
export function buttons(card, place) {
  const [small, [first]] = [place === "card", card.numbers];
  const button = (kind, letter, words, action, hidden = false) => {
    // The second half of a double click must not act on whatever has moved under the pointer.
    const onclick = (event) => event.detail < 2 && action();
    return h(small ? "button.plain" : kind, { onclick, hidden, "aria-keyshortcuts": letter, "data-key": `${small ? first : place}-${letter}` }, words);
  };
  const isReady = card.status === "ready";
  const isTaken = card.status === "in_progress" || card.status === "done";
  const canStart = card.id && !card.isClaimed && (isReady || !small);
  const begin = () => start({ id: card.id, where: board.view.inClone ? where() : "here", force: !isReady });
  const options = Object.entries(PLACES).map(([value, words]) => h("option", { value, selected: value === where() }, words));
  const onchange = (event) => {
    localStorage.setItem("where", event.target.value);
    for (const menu of document.querySelectorAll("select.where")) menu.value = where();
  };
  return h(
    "div.actions",
    {},
    canStart && button(isReady ? "button.primary" : "button", "s", isReady ? "Start" : "Start anyway", begin, small),
    canStart && !small && board.view.inClone && h("select.where", { "aria-label": "Where to start", "data-key": `${place}-where`, onchange }, options),
    !isTaken && button("button", "p", card.mark === "pin" ? "Unpin" : "Pin", () => mark(card, "pin")),
    !isTaken && button("button", "d", card.mark === "defer" ? "Undefer" : "Defer", () => mark(card, "defer")),
    card.id && button("button", "r", "Brief", () => showBrief(first), place === "next" || (small && !card.isClaimed)),
    card.id && card.status !== "done" && button("button", "x", "Done", () => done(card.id), small && !isTaken),
    card.isClaimed && button("button", "b", "Give back", () => stop(card.id)),
    place === "next" && button("button", "o", "Details", () => showIssue(first)),
    button("button", "g", "Graph", () => showGraph(first), place !== "detail"),
  );
}
