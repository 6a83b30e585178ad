// One package in full, for the drawer and for the top of the page.
import { buttons } from "./actions.js";
import { latestOnly } from "./api.js";
import { $, badge, capital, figure, h, issueLine, keyed, more, prose } from "./dom.js";
import { board, closeDrawer, openDrawer, say } from "./shell.js";

const ask = latestOnly();
let shown = null;

export function issues(detail) {
  const names = (term, values, tag) => values.length > 0 && [h("dt", {}, term), h("dd", {}, values.map((one) => h(tag, {}, one)))];
  const rows = detail.issues.map((issue) => {
    const link = issue.url?.startsWith("https://") && { href: issue.url, target: "_blank", rel: "noreferrer" };
    const facts = [
      names("Done when", issue.acceptance ? [issue.acceptance] : [], "bdi"),
      names("Files", issue.files, "code"),
      names("Labels", issue.labels, "bdi.chip"),
      names("Milestone", issue.milestone ? [issue.milestone] : [], "bdi"),
      names("Assigned", issue.assignees, "bdi.chip"),
      names("See also", issue.seeAlso ? [issue.seeAlso] : [], "bdi"),
    ].filter(Boolean);
    const title = link ? h("a", { ...link, "data-key": `link-${issue.number}` }, issueLine(issue)) : issueLine(issue);
    return h("li", {}, h("h3", {}, title), facts.length > 0 && h("dl", {}, facts));
  });
  return h("ol.issues", {}, rows, more({ total: detail.numbers.length, rows }));
}

export const reasons = (detail) => h("ul.reasons", {}, detail.reasons.map((text) => h("li", {}, prose(text))));

export function issueButton(line, key) {
  return h("button.link", { onclick: () => board.showIssue(line.number), "data-key": `${key}-${line.number}` }, issueLine(line));
}

function links(title, group) {
  const row = (link) =>
    h("li", {}, link.number ? issueButton(link, title) : h("span", {}, link.name), badge(link.status), h("p.quiet", {}, prose(link.origin)));
  return group.total > 0 && [h("h4", {}, title), h("ul.links", {}, group.rows.map(row), more(group))];
}

function show(detail) {
  const place = detail.listed && `place ${detail.listed.map(figure).join(" of ")}`;
  const facts = [place, `${detail.importance} importance`, detail.effort].filter(Boolean).join(" · ");
  openDrawer(
    detail.id ?? `#${detail.numbers[0]}`,
    h(
      "div.detail",
      { id: "detail", "data-card": true },
      h("p.facts", {}, badge(detail.status, detail.isNext ? "Next" : undefined), h("span.quiet", {}, capital(facts))),
      issues(detail),
      buttons(detail, "detail"),
      detail.warnings.map((text) => h("p.banner", {}, prose(text))),
      h("h4", {}, "Why it stands here"),
      detail.status !== "ready" && detail.note && h("p", {}, `${capital(detail.note)}.`),
      reasons(detail),
      links("It waits for", detail.waitsFor),
      links("Waiting for it", detail.waiting),
    ),
  );
}

export async function showIssue(number) {
  try {
    const detail = await ask("why", { issue: number });
    if (!detail) return;
    shown = number;
    show(detail);
    keyed("close").focus();
  } catch (error) {
    say(error.message, { failed: true });
  }
}

export async function refreshDetail() {
  const isOpen = () => $("drawer").open && $("detail");
  if (!isOpen()) return;
  const detail = await ask("why", { issue: shown }).catch((error) => {
    closeDrawer();
    say(error.message, { failed: true });
  });
  if (detail && isOpen()) show(detail);
}
