// The groom tab: issues that could be closed or put right, a ruling on each, and the script that settles them.
import { act, offer, withButtons } from "./actions.js";
import { get, latestOnly } from "./api.js";
import { $, badge, count, draw, figure, fold, h, issueLine, keyed, outLink, prose, state, statusWords } from "./dom.js";
import { holdFocus } from "./focus.js";
import { go, note, place } from "./place.js";
import { board, copyButton, openDrawer, say, showIssue } from "./shell.js";

const ROWS = 50;
const ask = latestOnly();
const most = () => Number(place().findings) || ROWS;
let drawn;

export async function drawGroom() {
  if (!board.view?.plan) return draw($("groom"), state("No findings yet", h("p", {}, "They show once issues are stored.")));
  if (!drawn) draw($("groom"), state("Looking for issues to close", h("progress", { "aria-label": "Looking" })));
  try {
    const view = await ask("groom", { most: most() });
    if (!view || drawn === (drawn = JSON.stringify(view))) return;
    const refocus = $("groom").contains(document.activeElement) && holdFocus();
    draw($("groom"), page(view));
    if (refocus) refocus();
  } catch (error) {
    drawn = null;
    draw($("groom"), state("The findings cannot be shown", h("p", {}, prose(error.message))));
  }
}

export async function drawScript() {
  const { script, accepted } = await get("groom/script");
  if (!place().script || ($("drawer").open && $("script")?.textContent === script)) return;
  const advice = accepted
    ? `It settles ${count(accepted, "accepted finding")} with gh. Save it as a file, read it, and run it with sh.`
    : "No finding is accepted yet, so it changes nothing.";
  const text = h("pre", { id: "script", tabindex: 0, "aria-label": "The script" }, script);
  openDrawer("Script", h("p", {}, board.view.demo ? "The demo's repo is made up, so this script is only for reading." : advice), h("div.actions", {}, copyButton("Copy the script", script, "the script")), text);
}

function page({ findings, dismissed, accepted, notes }) {
  const advice = "Accept the findings that are right, and run the script. The board itself changes nothing on GitHub.";
  const script = h("button.primary", { onclick: () => go({ script: 1 }), "data-key": "script" }, `Script (${figure(accepted)} accepted)`);
  return [
    findings.total
      ? h("header", {}, h("div", {}, h("h2", {}, "Issues that could be closed or put right"), h("p.quiet", {}, advice)), script)
      : state("Nothing to groom", h("p", {}, "No issue looks done, duplicated, obsolete or abandoned.")),
    h("div.findings", { id: "findings" }, list("Findings", findings, false), list("Dismissed", dismissed, true)),
    notes.map((parts) => h("p.quiet", {}, withButtons(parts))),
  ];
}

function list(name, { total, rows }, isDismissed) {
  const onclick = () => (note({ findings: most() + ROWS }), drawGroom());
  const content = [
    h("ol", {}, rows.map((finding) => card(finding, isDismissed))),
    total > rows.length && h("button.more", { onclick, "data-key": `more-${name}` }, `Show more (${figure(total - rows.length)} left)`),
  ];
  const title = h("h2", {}, name, h("span.quiet", {}, figure(total)));
  return total > 0 && h("section.column", { id: `groom-${name}`, "aria-label": name }, fold(name, title, content, !isDismissed));
}

// `accepted` is true, false for a dismissal, or null for no ruling.
function rule({ issue, evidence }, accepted, before) {
  const then = ({ message }) => {
    say(message, { offer: before !== undefined && offer("Undo", "u", () => rule({ issue, evidence }, before)) });
    const own = keyed(`finding-${issue}`)?.closest(".card");
    // An accepted finding stays in the list, so the focus is moved on to the next.
    if (accepted && own?.querySelector(":focus-visible")) own.nextElementSibling?.querySelector(".open").focus();
  };
  act("Noting that", "groom", { issue, evidence, accepted }, then, drawGroom);
}

function card(finding, isDismissed) {
  const { issue, title, url, kind, evidence, command, accepted } = finding;
  const before = isDismissed ? false : accepted || null;
  const button = (letter, words, ruling) => {
    const onclick = (event) => event.detail < 2 && rule(finding, ruling, before);
    return h("button", { onclick, "aria-keyshortcuts": letter, "data-key": `finding-${issue}-${letter}` }, words);
  };
  return h(
    "li.card",
    { "data-card": true, "data-accepted": accepted },
    h("p", {}, h("span.chip", {}, statusWords(kind)), " ", accepted && badge("ready", "Accepted")),
    h("button.open", { onclick: () => showIssue(issue), "data-key": `finding-${issue}` }, h("span.title", {}, issueLine({ number: issue, title }))),
    h("p.evidence", {}, h("bdi", {}, evidence)),
    h("p.evidence", {}, h("code", {}, command)),
    h(
      "div.actions",
      {},
      !isDismissed && button("a", accepted ? "Take back" : "Accept", accepted ? null : true),
      button("d", isDismissed ? "Bring back" : "Dismiss", isDismissed && null),
      url && outLink(url, { class: "quiet", "aria-keyshortcuts": "o" }, "Open on GitHub"),
    ),
  );
}
