// Keeps the page in step with the server, and switches between the tabs.
import { call, get, latestOnly } from "./api.js";
import { refreshDetail, showIssue } from "./detail.js";
import { $, count, draw, figure, h, narrow, prose, state } from "./dom.js";
import { drawGraph } from "./graph.js";
import "./keys.js";
import { drawPlan, firstSync, forgetLimits, planQuery } from "./plan.js";
import { drawSettings } from "./settings.js";
import { board, closeDrawer, say } from "./shell.js";

const REFRESH_MS = 60_000;
const WHILE_SYNCING_MS = 700;
const TYPING_MS = 120;
const ask = latestOnly();
let drawn, following, typing, warned;

async function refresh({ cached = false } = {}) {
  try {
    const view = await ask("view", { ...planQuery(), ...(cached && { cached }) });
    if (!view) return;
    board.view = view;
    showStatus(view);
    // Drawing the same again would drop a selection, or an open menu.
    const content = JSON.stringify(view.plan ?? view.sync);
    if (content !== drawn) drawPlan(view);
    drawn = content;
    if (!cached) await Promise.all([refreshDetail(), $("graph").hidden || drawGraph()]);
  } catch (error) {
    showFailure(error);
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
  if (board.view) warn("This page may be out of date.", error.message, retry);
  else draw($("lead"), state("The plan cannot be shown", h("p", { role: "alert" }, prose(error.message)), retry));
}

// A screen reader reads the banner out each time that it is drawn.
function warn(title, message, button) {
  if (warned === (warned = message)) return;
  draw($("banner"), title && h("div.banner", {}, h("p", {}, h("strong", {}, title), " ", prose(message)), button));
}

function showTab(name) {
  for (const tab of document.querySelectorAll("[role=tab]")) {
    const panel = $(tab.getAttribute("aria-controls"));
    panel.hidden = panel.id !== name;
    tab.setAttribute("aria-selected", !panel.hidden);
    tab.tabIndex = panel.hidden ? -1 : 0;
  }
}

function showGraph(number) {
  closeDrawer();
  showTab("graph");
  drawGraph(number);
}

Object.assign(board, { refresh, showIssue, showGraph });
$("plan-tab").addEventListener("click", () => showTab("plan"));
$("graph-tab").addEventListener("click", () => showGraph());
$("settings-tab").addEventListener("click", () => (showTab("settings"), drawSettings()));
$("search").addEventListener("input", () => {
  forgetLimits();
  clearTimeout(typing);
  typing = setTimeout(() => refresh({ cached: true }), TYPING_MS);
});
$("sync").addEventListener("click", async () => {
  if ($("sync").getAttribute("aria-disabled") === "true") return;
  $("sync").setAttribute("aria-disabled", true);
  following = setTimeout(follow, TYPING_MS);
  // A failure is in the status, and so in the banner.
  const synced = await call("POST", "sync").catch(() => null);
  await refresh();
  if (synced) say("Synced with GitHub.");
});
narrow.addEventListener("change", () => refresh());
document.addEventListener("visibilitychange", () => document.hidden || refresh());
setInterval(() => document.hidden || refresh(), REFRESH_MS);
refresh();
