// One package in full, for the drawer and for the top of the page; and its brief.
import { buttons, starts, withButtons } from "./actions.js";
import { latestOnly } from "./api.js";
import { $, badge, capital, draw, figure, fold, h, issueLine, more, outLink, prose } from "./dom.js";
import { place } from "./place.js";
import { copyButton, openDrawer, showIssue } from "./shell.js";

const [ask, askTexts] = [latestOnly(), latestOnly()];
// The texts come later than the rest, as their likely files may wait for an index of the code.
const textsBox = h("div.detail");
let drawn, textsDrawn, textsOf;

export function issues(detail) {
  const names = (term, values, tag) => values.length > 0 && [h("dt", {}, term), h("dd", {}, values.map((one) => h(tag, {}, one)))];
  const rows = detail.issues.map((issue) => {
    const facts = [
      names("Done when", issue.acceptance ? [issue.acceptance] : [], "bdi"),
      names("Files", issue.files, "code"),
      names("Labels", issue.labels, "bdi.chip"),
      names("Milestone", issue.milestone ? [issue.milestone] : [], "bdi"),
      names("Assigned", issue.assignees, "bdi.chip"),
      names("See also", issue.seeAlso ? [issue.seeAlso] : [], "bdi"),
    ].filter(Boolean);
    const title = outLink(issue.url, { "data-key": `link-${issue.number}` }, issueLine(issue));
    return h("li", {}, h("h3", {}, title), facts.length > 0 && h("dl", {}, facts));
  });
  return h("ol.issues", {}, rows, more({ total: detail.numbers.length, rows }));
}

export const deferral = ({ until, note }) => until && !note.includes(until) && `deferred until ${until}`;

export const reasons = (detail) => h("ul.reasons", {}, detail.reasons.map((text) => h("li", {}, prose(text))));

export function issueButton(line, key) {
  return h("button.link", { onclick: () => showIssue(line.number), "data-key": `${key}-${line.number}` }, issueLine(line));
}

// Where to begin, with each issue as a way to its card.
export function beginning({ begin = [], numbers }) {
  const link = (name) => h("button.link", { onclick: () => showIssue(name.slice(1)), "data-key": `begin-${numbers[0]}-${name}` }, name);
  return begin.length > 0 && h("p.begin", {}, begin.join(" ").split(/(#\d+)/).map((part, at) => (at % 2 ? link(part) : part)));
}

function links(title, group) {
  const row = (link) =>
    h("li", {}, link.number ? issueButton(link, title) : h("span", {}, link.name), badge(link.status), h("p.quiet", {}, prose(link.origin)));
  return group.total > 0 && [h("h4", {}, title), h("ul.links", {}, group.rows.map(row), more(group))];
}

function post({ author, createdAt, url, text, isCut }) {
  const heading = outLink(url, {}, h("bdi", {}, author), createdAt && ` · ${createdAt.slice(0, 10)}`);
  const rest = isCut && h("p.quiet", {}, outLink(url, {}, "The rest is on GitHub."));
  return h("li.post", {}, h("p.quiet", {}, heading), h("p.text", { dir: "auto" }, text.trim() || "No description."), rest);
}

function texts({ issues, likelyFiles }) {
  const pull = (own) => h("li", {}, outLink(own.url, {}, issueLine(own)), h("p.quiet", {}, capital(own.state)));
  const file = ({ path, reason }) => h("li", {}, h("span", {}, h("code", {}, path)), h("p.quiet", {}, h("bdi", {}, reason)));
  const thread = ({ number, body, thread: { total, rows } }) => {
    const posts = h("ul.links", {}, post(body), rows.map(post), more({ total, rows }));
    return fold(`thread-${number}`, h("h4", {}, `Thread of #${number}`), posts, true);
  };
  return [
    issues.map(({ number, pullRequests: own }) => own.total > 0 && [h("h4", {}, `Pull requests for #${number}`), h("ul.links", {}, own.rows.map(pull), more(own))]),
    likelyFiles.length > 0 && [h("h4", {}, "Likely files (guesses)"), h("ul.links", {}, likelyFiles.map(file))],
    issues.map(thread),
  ];
}

async function drawTexts(issue) {
  if (textsOf !== (textsOf = issue)) {
    textsDrawn = null;
    draw(textsBox, h("h4", {}, "Reading the thread…"));
  }
  try {
    const answer = await askTexts("texts", { issue });
    if (answer && textsDrawn !== (textsDrawn = JSON.stringify(answer))) draw(textsBox, texts(answer));
  } catch (error) {
    textsDrawn = null;
    draw(textsBox, h("p.banner", {}, prose(error.message)));
  }
}

function show(detail) {
  const listed = detail.listed && `place ${detail.listed.map(figure).join(" of ")}`;
  const facts = [listed, `${detail.importance} importance`, detail.effort, deferral(detail)].filter(Boolean).join(" · ");
  openDrawer(
    detail.id ?? `#${detail.numbers[0]}`,
    h(
      "div.detail",
      { id: "detail", "data-card": true },
      h("p.facts", {}, badge(detail.status, detail.isNext ? "Next" : undefined), h("span.quiet", {}, capital(facts))),
      issues(detail),
      buttons(detail, "detail"),
      detail.warnings.map((parts) => h("p.banner", {}, withButtons(parts))),
      h("h4", {}, "Why it stands here"),
      detail.status !== "ready" && detail.note && h("p", {}, `${capital(detail.note)}.`),
      beginning(detail),
      reasons(detail),
      links("It waits for", detail.waitsFor),
      links("Waiting for it", detail.waiting),
      textsBox,
    ),
  );
}

function showBrief({ id, brief }, started) {
  const checkout = () => ["The branch ", h("code", {}, started.branch), ` is checked out in ${started.worktree ?? "your clone"}.`];
  openDrawer(
    `Brief of ${id ?? `#${place().brief}`}`,
    started && [
      h("p", {}, started.branch ? checkout() : "It is started, and no branch was made."),
      started.assignCommand && h("p", {}, "To tell the team: ", h("code", {}, started.assignCommand)),
      started.warnings.map((warning) => h("p.banner", {}, prose(warning.message))),
    ],
    h("div.actions", {}, copyButton("Copy the brief", brief, "the brief"), h("button", { onclick: () => showIssue(place().brief) }, "Details")),
    h("pre", { id: "brief", tabindex: 0, "aria-label": "The brief" }, brief),
  );
}

// Shows what the address names. Drawing the same again would drop a selection, or an open menu.
export async function drawDetail() {
  const { issue, brief } = place();
  const started = starts.get(Number(brief));
  const answer = await ask(brief ? "brief" : "why", { issue: brief ?? issue });
  if (!answer || place().issue !== issue || place().brief !== brief) return;
  if (issue) drawTexts(issue);
  if (drawn === (drawn = JSON.stringify(answer)) && $("drawer").open && ($("detail") || $("brief"))) return;
  if (brief) showBrief(answer, started);
  else show(answer);
}
