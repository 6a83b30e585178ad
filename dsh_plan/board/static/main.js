// Keeps the page in step with the server, and switches between the tabs.
import { withButtons } from "./actions.js";
import { call, get, latestOnly } from "./api.js";
import { drawDetail } from "./detail.js";
import { $, count, draw, figure, h, narrow, prose } from "./dom.js";
import { holdFocus } from "./focus.js";
import { drawGraph } from "./graph.js";
import { drawGroom, drawScript } from "./groom.js";
import { drawKeys } from "./keys.js";
import { follow as followAddress, go, note, place } from "./place.js";
import { drawPlan, firstSync, planQuery, search } from "./plan.js";
import { drawSettings } from "./settings.js";
import { board, hideDrawer, NO_DRAWER, say } from "./shell.js";

const REFRESH_MS = 60_000;
const WHILE_SYNCING_MS = 700;
const TYPING_MS = 120;
const ask = latestOnly();
const TABS = { plan: null, graph: drawGraph, groom: drawGroom, settings: drawSettings };
const tab = () => (Object.hasOwn(TABS, place().tab) ? place().tab : "plan");
let asked, drawing, drawn, following, typing, warned, refocus;

async function refresh({ cached = false } = {}) {
  await drawView(cached);
  if (!cached) await drawRest();
}

// An answer that a later one overtakes waits for that, so that each caller goes on with the page up to date.
async function drawView(cached) {
  asked = JSON.stringify(planQuery());
  drawing = ask("view", { ...planQuery(), ...(cached && { cached }) }).then((view) => {
    if (!view) return drawing;
    board.view = view;
    showStatus(view);
    // Drawing the same again would drop a selection, or an open menu.
    if (drawn !== (drawn = JSON.stringify(view.plan ?? view.sync))) drawPlan(view);
  }, showFailure);
  await drawing;
}

const drawRest = () => Promise.all([drawDrawer(), TABS[tab()]?.()]);

async function drawDrawer() {
  const { issue, brief, script, keys } = place();
  if (!(issue || brief || script || keys)) {
    hideDrawer();
    // What opened the drawer may have been drawn anew since.
    refocus?.();
    refocus = null;
    return;
  }
  refocus ??= holdFocus();
  try {
    await (keys ? drawKeys() : script ? drawScript() : drawDetail());
  } catch (error) {
    note(NO_DRAWER);
    drawDrawer();
    say(withButtons(error.parts ?? [error.message]), { failed: true });
  }
}

async function follow() {
  try {
    const status = await get("status");
    if (status.sync.finished !== board.view.sync.finished) return refresh();
    showStatus(status);
    if (!board.view.plan) draw($("lead"), firstSync(status.sync));
  } catch (error) {
    showFailure(error);
  }
}

function ago(seconds) {
  const [unit, length] = [["day", 86400], ["hour", 3600], ["minute", 60]].find(([, own]) => seconds >= own) ?? [];
  return unit ? `${count(Math.floor(seconds / length), unit)} ago` : "just now";
}

function freshness({ demo, offline, age, hasIssues, sync: { running, progress } }) {
  if (demo) return "Demo: made-up issues";
  if (running && progress?.done) return `${progress.stage}: ${figure(progress.done)}${progress.total ? ` of ${figure(progress.total)}` : ""}`;
  if (running) return `${progress?.stage ?? "Syncing"}…`;
  const synced = age !== null ? `Synced ${ago(age)}` : hasIssues ? "Partly synced" : "Never synced";
  return offline ? `${synced} · offline` : synced;
}

function showStatus(status) {
  const { repo, age, sync } = status;
  $("repo").textContent = repo;
  document.title = `${repo} · dsh-plan`;
  $("freshness").textContent = freshness(status);
  $("sync").hidden = status.offline;
  $("sync").setAttribute("aria-disabled", sync.running);
  if (sync.error) warn(age === null ? "The sync failed." : "The sync failed, so this plan may be out of date.", sync.error);
  else if (board.view.plan && age === null) warn("The first sync has not finished.", "More issues and blockers may come.");
  else warn();
  clearTimeout(following);
  if (sync.running) following = setTimeout(follow, WHILE_SYNCING_MS);
}

function showFailure(error) {
  $("sync").setAttribute("aria-disabled", false);
  const retry = h("button", { onclick: () => refresh(), "data-key": "retry" }, "Try again");
  // The banner shows on every tab.
  warn(board.view ? "This page may be out of date." : "The plan cannot be shown.", error.message, retry);
  if (!board.view) draw($("lead"));
}

// A screen reader reads the banner out each time that it is drawn.
function warn(title, message, button) {
  if (warned === (warned = message)) return;
  draw($("banner"), title && h("div.banner", {}, h("p", {}, h("strong", {}, title), " ", prose(message)), button));
}

async function showPlace() {
  for (const own of document.querySelectorAll("[role=tab]")) {
    const panel = $(own.getAttribute("aria-controls"));
    panel.hidden = panel.id !== tab();
    own.setAttribute("aria-selected", !panel.hidden);
    own.tabIndex = panel.hidden ? -1 : 0;
  }
  $("search").value = place().q ?? "";
  if (asked !== JSON.stringify(planQuery())) await drawView(Boolean(board.view));
  await drawRest();
}

async function sync() {
  if ($("sync").getAttribute("aria-disabled") === "true") return say("A sync is already running.");
  $("sync").setAttribute("aria-disabled", true);
  following = setTimeout(follow, TYPING_MS);
  // A failure is in the status, and so in the banner.
  const synced = await call("POST", "sync").catch(() => null);
  await refresh();
  if (synced) say("Synced with GitHub.");
}

Object.assign(board, { refresh, sync });
for (const name of Object.keys(TABS)) $(`${name}-tab`).addEventListener("click", () => go({ tab: name !== "plan" && name }));
$("search").addEventListener("input", () => {
  search($("search").value);
  clearTimeout(typing);
  typing = setTimeout(() => refresh({ cached: true }), TYPING_MS);
});
$("sync").addEventListener("click", sync);
narrow.addEventListener("change", () => refresh());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => document.hidden || refresh(), REFRESH_MS);
addEventListener("focus", () => tab() === "settings" && drawSettings());
followAddress(showPlace);
