// The buttons that change the plan.
import { call } from "./api.js";
import { h } from "./dom.js";
import { board, openDrawer, say } from "./shell.js";

const PLACES = { branch: "on a new branch", worktree: "in a new worktree", here: "without a branch" };
let busy = false;
let where = "branch";

export async function act(doing, path, body, then = (answer) => say(answer.message)) {
  if (busy) return;
  busy = true;
  document.body.setAttribute("aria-busy", "true");
  say(`${doing}…`, { lasting: true });
  try {
    const answer = await call("POST", path, body).finally(board.refresh);
    then(answer);
  } catch (error) {
    say(error.message, { failed: true });
  } finally {
    busy = false;
    document.body.removeAttribute("aria-busy");
  }
}

function report(answer, undo) {
  say(`${answer.message} ${answer.next ? `Next: ${answer.next}.` : "Nothing is ready."}`, { undo });
}

function mark(card, action) {
  const send = (own, undo) =>
    act("Replanning", "override", { issue: card.numbers, action: own }, (answer) => report(answer, undo));
  send(card.mark === action ? "clear" : action, () => send(card.mark ?? "clear"));
}

const stop = (card) => act("Replanning", "stop", { id: card.id }, report);

function done(card) {
  // Giving back is a true undo only where there was no claim to lose.
  act("Replanning", "done", { id: card.id }, (answer) => report(answer, !card.isClaimed && (() => stop(card))));
}

function start(card) {
  const body = { id: card.id, where: board.view.inClone ? where : "here", force: card.status !== "ready" };
  act(`Starting ${card.id}`, "next", body, (started) => {
    const copy = () =>
      navigator.clipboard.writeText(started.brief).then(
        () => say("Copied the brief."),
        () => say("The browser refused to copy. Select the text instead.", { failed: true }),
      );
    const place = started.worktree ? `in ${started.worktree}` : "in your clone";
    openDrawer(
      `Started ${started.package.id}`,
      h("p", {}, started.branch ? ["The branch ", h("code", {}, started.branch), ` is checked out ${place}.`] : "No branch was made."),
      started.assignCommand ? h("p", {}, "To tell the team: ", h("code", {}, started.assignCommand)) : [],
      started.warnings.map((warning) => h("p.banner", {}, warning.message)),
      h("div.actions", {}, h("button.primary", { onclick: copy }, "Copy the brief")),
      h("pre", { tabindex: 0, "aria-label": "The brief" }, started.brief),
    );
    say(`Started ${started.package.id}.`);
  });
}

// A card has room for few buttons. The others are there unseen, for their keys.
export function buttons(card, place) {
  const small = place === "card";
  const button = (kind, letter, words, action, hidden = false) => {
    // The second half of a double click must not act on whatever has moved under the pointer.
    const onclick = (event) => event.detail < 2 && action();
    const key = `${small ? card.numbers[0] : place}-${letter}`;
    return h(small ? "button.plain" : kind, { onclick, hidden, "aria-keyshortcuts": letter, "data-key": key }, words);
  };
  const isReady = card.status === "ready";
  const isTaken = card.status === "in_progress" || card.status === "done";
  const canStart = card.id && !card.isClaimed && (isReady || !small);
  const options = Object.entries(PLACES).map(([value, words]) => h("option", { value, selected: value === where }, words));
  const onchange = (event) => {
    where = event.target.value;
    for (const menu of document.querySelectorAll("select.where")) menu.value = where;
  };
  return h(
    "div.actions",
    {},
    canStart && button(isReady ? "button.primary" : "button", "s", isReady ? "Start" : "Start anyway", () => start(card), small),
    canStart && !small && board.view.inClone && h("select.where", { "aria-label": "Where to start", "data-key": `${place}-where`, onchange }, options),
    !isTaken && button("button", "p", card.mark === "pin" ? "Unpin" : "Pin", () => mark(card, "pin")),
    !isTaken && button("button", "d", card.mark === "defer" ? "Undefer" : "Defer", () => mark(card, "defer")),
    card.id && card.status !== "done" && button("button", "x", "Done", () => done(card), small && !isTaken),
    card.isClaimed && button("button", "b", "Give back", () => stop(card)),
    button("button", "g", "Graph", () => board.showGraph(card.numbers[0]), small),
  );
}
