// The plan tab: the next package, what changed, and the columns.
import { act, buttons, withButtons } from "./actions.js";
import { beginning, deferral, issueButton, issues, reasons } from "./detail.js";
import { $, badge, capital, count, draw, figure, fold, h, issueLine, more, narrow, prose, state, statusWords } from "./dom.js";
import { holdFocus } from "./focus.js";
import { note, place } from "./place.js";
import { board, showIssue } from "./shell.js";

const EMPTY = {
  in_progress: "Nothing is under way. Start a package, and it shows here.",
  ready: "Nothing can start now.",
  blocked: "Nothing waits for anything.",
  needs_human: "Nothing needs a decision.",
};
const CHANGES = { ready: "now ready", new: "new", closed: "closed", moved: "moved" };
const MORE_CARDS = 30;
let searched = "";

export function planQuery() {
  const sizes = Object.keys(EMPTY).map((name) => [name, Number(place()[name]) || (narrow.matches ? 5 : 12)]);
  return { q: place().q ?? "", ...Object.fromEntries(sizes) };
}

export const search = (q) => note({ q, ...Object.fromEntries(Object.keys(EMPTY).map((name) => [name, null])) });

export function drawPlan(view) {
  const { plan } = view;
  $("finder").hidden = !plan?.summary.issues;
  if (!plan?.summary.issues) {
    draw($("lead"), plan ? state("No open issues", h("p", {}, "New ones show here after the next sync.")) : firstSync(view.sync));
    draw($("columns"));
    return;
  }
  draw($("lead"), plan.next ? next(plan.next) : nothingReady(plan), aside(plan));
  const [words, refocus] = [plan.search.trim(), $("columns").contains(document.activeElement) && holdFocus()];
  draw($("columns"), Object.entries(plan.columns).map(([name, own]) => column(name, own, words)));
  $("plan").toggleAttribute("data-searching", Boolean(words));
  if (refocus) refocus();
  if (searched !== (searched = words) && words) showMatches();
  const found = Object.values(plan.columns).reduce((sum, own) => sum + own.total, 0);
  $("tally").textContent = plan.search.trim() ? `${figure(found)} found` : count(plan.summary.issues, "open issue");
}

function showMatches() {
  for (const own of $("columns").querySelectorAll("details")) own.open ||= Boolean(own.querySelector(".card"));
  if ($("columns").querySelector(".card")?.getBoundingClientRect().bottom > innerHeight) $("finder").scrollIntoView();
}

export function firstSync({ running, progress, error }) {
  if (error && !running) return state("No issues are stored yet", h("p", {}, "The plan shows here once a sync succeeds."));
  const bar = h("progress", { "aria-label": "The first sync", ...(progress?.total && { max: progress.total, value: progress.done }) });
  return state("Fetching the issues", bar, h("p", {}, "Only the first sync is long. If it is cut short, the next goes on from there."));
}

function next(detail) {
  const facts = [detail.id, detail.effort].filter(Boolean).join(" · ");
  return h(
    "section.next",
    { "aria-label": "Next", "data-card": true },
    h("div", {}, h("h2.eyebrow", {}, "Next ", h("span.quiet", {}, facts)), issues(detail)),
    h("div.why", {}, h("h4", {}, "Why"), reasons(detail)),
    buttons(detail, "next"),
  );
}

function nothingReady({ summary }) {
  const advice = Object.values(summary.needsHuman).some(Boolean)
    ? "Settle an issue that needs a human, or finish what is under way."
    : "Work comes free when what it waits for is closed on GitHub.";
  return h("section.next.idle", { "aria-label": "Next" }, state("Nothing is ready", h("p", {}, advice)));
}

function aside({ changes, warnings, notes }) {
  const groups = Object.entries(changes).map(([kind, group], at) => {
    const rows = group.rows.map((line) => h("li", {}, kind === "closed" ? issueLine(line) : issueButton(line, kind)));
    return fold(kind, `${figure(group.total)} ${CHANGES[kind]}`, h("ul", {}, rows, more(group)), at === 0 && group.total < 5);
  });
  const seen = h("button.plain", { onclick: () => act("Marking", "seen"), "data-key": "seen" }, "Mark as seen");
  const item = (text) => h("li", {}, prose(text));
  return h(
    "aside",
    { "aria-label": "What changed" },
    h("header", {}, h("h2", {}, "What changed"), groups.length > 0 && seen),
    groups.length ? groups : h("p.quiet", {}, "Nothing since you last looked."),
    h(
      "div.advice",
      {},
      warnings.total > 0 &&
        fold("warnings", h("span.warning", {}, count(warnings.total, "warning")), h("ul", {}, warnings.rows.map((parts) => h("li", {}, withButtons(parts))), more(warnings))),
      notes.length > 0 && fold("notes", "Notes", h("ul", {}, notes.map(item))),
    ),
  );
}

function column(name, { total, cards }, search) {
  const onclick = () => {
    note({ [name]: cards.length + MORE_CARDS });
    board.refresh({ cached: true });
  };
  const content = [
    total ? h("ol", {}, cards.map(card)) : h("p.empty", {}, search ? "No match." : EMPTY[name]),
    total > cards.length && h("button.more", { onclick, "data-key": `more-${name}` }, `Show more (${figure(total - cards.length)} left)`),
  ];
  const title = h("h2", {}, badge(name), h("span.quiet", {}, figure(total)));
  return h("section.column", { id: `column-${name}`, "aria-label": statusWords(name) }, fold(`column-${name}`, title, content, true));
}

function card(own) {
  const [first] = own.numbers;
  const unlisted = own.numbers.length - own.issues.length;
  const mark = deferral(own) || { pin: "pinned", defer: "deferred" }[own.mark];
  const isUrgent = own.id && ["critical", "high"].includes(own.importance);
  const chips = [
    own.isNext && h("span.chip.first", {}, "next"),
    mark && !own.note.includes(mark) && h("span.chip", {}, mark),
    isUrgent && !own.note.includes(own.importance) && h(`span.chip.${own.importance}`, {}, own.importance),
  ];
  return h(
    "li.card",
    { "data-card": true, "data-status": own.status, "data-mark": own.mark },
    h(
      "button.open",
      { onclick: () => showIssue(first), "data-key": `card-${first}` },
      own.issues.map((line) => h("span.title", {}, issueLine(line))),
      unlisted > 0 && h("span.quiet", {}, `and ${figure(unlisted)} more`),
    ),
    h("footer", {}, h("p.note", {}, chips, h("span", {}, capital(own.note))), buttons(own, "card")),
    beginning(own),
  );
}
