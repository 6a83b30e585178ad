"""One issue's triage: gather a stage's state, have the caller, a model or the heuristic score it, and keep a record."""

from __future__ import annotations

import time
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from dsh_plan.backlog import Issue
from dsh_plan.block import read_block, render_block
from dsh_plan.block.placing import followed_by
from dsh_plan.code.search import FileSearch
from dsh_plan.decision.client import connect
from dsh_plan.decision.providers import DecisionError
from dsh_plan.errors import LoginError, RepoError, StoreError, SyncError
from dsh_plan.github.locate import may_be_clone_of
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.store.lock import triage_lock
from dsh_plan.text.names import Name
from dsh_plan.text.untrusted import one_line, without_hidden
from dsh_plan.text.wording import listed
from dsh_plan.times import to_iso, to_seconds
from dsh_plan.triage.folder import IssueFolder
from dsh_plan.triage.grep import identifiers, reach
from dsh_plan.triage.heuristic import QUESTIONS, guess
from dsh_plan.triage.notes import read_counts, read_signals
from dsh_plan.triage.rules import MIDDLE, TIERS, Criteria, Scores, TierChoice
from dsh_plan.workspace.repo import Workspace

# A state may take 32k tokens. A token is reckoned at three bytes, which is one Japanese character.
_MOST_BODY_BYTES = 84_000
_MOST_SUMMARY = 4000
_MOST_CLUES = 4
_PATIENCE = 60
# One run stamps the file and then the store, which may be in the next second.
_SAME_RUN = 1


@dataclass(frozen=True, slots=True)
class TriageState:
    """What is judged. `origin` is `issue`, `research.md` or `plan.md`; `note` says why it is not as asked."""

    values: Json = field(default_factory=dict)
    origin: str | None = None
    note: str | None = None


@dataclass(frozen=True, slots=True)
class Assessment:
    """`fallback` is the code and the words for why no model answered."""

    tier: str
    source: str
    reason: str
    state: TriageState = field(default_factory=TriageState)
    scores: Scores = field(default_factory=dict)
    uncertain: bool = False
    model: str | None = None
    fallback: tuple[str, str] | None = None

    def to_json(self) -> Json:
        code, words = self.fallback or (None, None)
        optional = {"model": self.model, "fallback_reason": code, "fallback_detail": words, "note": self.state.note}
        return {
            "tier": self.tier,
            "source": self.source,
            "reason": self.reason,
            **{key: value for key, value in optional.items() if value},
            "scores": dict(self.scores),
            "uncertain": self.uncertain,
            "state_from": self.state.origin,
            "state": self.state.values,
        }


class Triage:
    """Records go under the top of the current work tree, or outside any, under the current folder."""

    def __init__(self, workspace: Workspace, issue: Name, criteria: Criteria, *, offline: bool, refresh: bool) -> None:
        here = Path.cwd()
        self.issue, self.criteria = workspace.issue_number(issue), criteria
        self._workspace, self._offline, self._refresh = workspace, offline, refresh
        self._root = find_root(here)
        self._folder = IssueFolder(self._root or here, self.issue)
        self.warnings = self._folder.warnings

    def state(self, stage: str, summary: str | None = None) -> TriageState:
        """That of `initial` or `confirm`. Where none can be had it is empty, and its note says why."""
        if stage == "initial":
            return self._initial_state(summary)
        name, text = f"{self._folder.name}/research.md", self._folder.notes("research.md")
        signals = read_signals(text or "")
        self.warnings += [f"{name}: {doubt}" for doubt in signals.doubts]
        if signals.values:
            if summary:
                self.warnings.append(f"--summary is not used, since {name} has the signals.")
            return TriageState(signals.values, "research.md")
        lack = f"There is no {name}" if text is None else f'{name} has no signals under "Difficulty signals"'
        state = self._initial_state(summary or self._earlier_summary())
        return replace(state, note=f"{lack}. {state.note}" if state.note else f"{lack}, so the initial state is used.")

    def score(self, stage: str, summary: str | None = None, scores: Scores | None = None) -> Json:
        """With `scores`, the caller has answered the questions, and no model is asked."""
        state = self.state(stage, summary)
        if scores is not None:
            found = by_scores(self.criteria, stage, state, scores, "agent")
        elif state.values:
            found = self._by_model(stage, state)
        else:
            found = Assessment(self._recorded_tier() or MIDDLE, "default", "there is nothing to judge", state)
        return self._keep(stage, found)

    def promote(self) -> Json:
        tier, name = self._recorded_tier() or MIDDLE, f"{self._folder.name}/plan.md"
        if (text := self._folder.notes("plan.md")) is None:
            state = TriageState(note=f"There is no {name}. Write the plan there, and promote again.")
            return self._keep("promote", Assessment(tier, "rule", f"with no plan, {tier} stays", state))
        counts = read_counts(text)
        self.warnings += [f"{name}: {doubt}" for doubt in counts.doubts]
        choice = self.criteria.promote(tier, counts.values)
        for last in self._own_records()[-1:]:
            if (last.get("state"), last.get("tier")) == (counts.values, tier) and choice.tier != tier:
                choice = TierChoice(tier, f"this plan has been counted already, so {tier} stays")
        return self._keep(
            "promote", Assessment(choice.tier, "rule", choice.reason, TriageState(counts.values, "plan.md"))
        )

    def set(self, stage: str, tier: str) -> Json:
        return self._keep(stage, Assessment(tier, "human", "set with --set"))

    def _by_model(self, stage: str, state: TriageState) -> Assessment:
        criteria = self.criteria
        try:
            with closing(connect(self._workspace.settings.values, self._workspace.repo)) as client:
                if self._offline:
                    raise DecisionError("offline", "--offline forbids asking the model.")
                answers = client.ask(state.values, criteria.questions).answers
        except DecisionError as error:
            guessed = by_heuristic(criteria, stage, state, self._located(state))
            return replace(guessed, fallback=(error.reason, str(error)))
        scores = {question: answers[question].value for question in criteria.questions}
        return replace(by_scores(criteria, stage, state, scores, "model"), model=client.endpoint.model)

    def _located(self, state: TriageState) -> int:
        """How many likely files are confident. A model has no use for that, so it is no part of the state."""
        if state.origin != "issue":
            return 0
        context = self._workspace.context
        search = FileSearch(context.repo, context.folder, context.progress)
        return sum(file.confident for file in search.likely(state.values["title"], state.values["body"]))

    def _initial_state(self, summary: str | None) -> TriageState:
        issue = self._fetch()
        if isinstance(issue, str):
            return TriageState(note=issue)
        # What GitHub hides may be private, or meant to steer a model. A valid block is the exception.
        text, block = without_hidden(issue.body), read_block(issue.body).block
        text = followed_by(text, render_block(block)) if block else text
        body = text.encode(errors="replace")
        state: Json = {"title": one_line(issue.title), "body": text, "labels": list(issue.labels)}
        if len(body) > _MOST_BODY_BYTES:
            state |= {"body": body[:_MOST_BODY_BYTES].decode(errors="ignore"), "body_cut": True}
        if summary and summary.strip():
            state["summary_en"] = summary.strip()[:_MOST_SUMMARY]
        is_own_clone = self._root and may_be_clone_of(self._root, self._workspace.repo)
        if self._root and is_own_clone and (grep := reach(self._root, identifiers(issue.title, issue.body))):
            return TriageState(state | {"grep": grep}, "issue")
        self.warnings.append(f"There is no clone of {self._workspace.repo} here to search, so the state has no grep.")
        return TriageState(state, "issue")

    def _fetch(self) -> Issue | str:
        """The issue, or why it cannot be had."""
        workspace, fault = self._workspace, ""
        # An issue opened a minute ago is the likeliest one to be triaged.
        refresh = self._refresh or not workspace.stored_issue(self.issue)
        try:
            # Triaging one issue must not pay for the planner's questions about all the others.
            stale = workspace.freshen(offline=self._offline, refresh=refresh, judge=False)
            fault = " ".join(warning.message for warning in stale)
        except (SyncError, LoginError, RepoError, StoreError) as error:
            fault = str(error)
        issue = workspace.stored_issue(self.issue)
        if issue is None and (fault or self._offline):
            return f"#{self.issue} is not among the stored issues. {fault or 'Run this without --offline.'}"
        self.warnings += [fault] if fault else []
        if issue is None or issue.is_pull_request:
            return f"#{self.issue} is not an open issue of {workspace.repo}."
        return issue

    def _own_records(self) -> list[Json]:
        """With -R, one folder may hold records of issues that only share a number."""
        repo = str(self._workspace.repo)
        return [record for record in self._folder.records() if record.get("repo", repo) == repo]

    def _earlier_summary(self) -> str | None:
        states = (record.get("state") for record in reversed(self._own_records()))
        summaries = (state.get("summary_en") for state in states if isinstance(state, dict))
        return next((summary for summary in summaries if isinstance(summary, str)), None)

    def _recorded_tier(self) -> str | None:
        """The file's, which may have been edited; or the store's, if another worktree has had a later word."""
        records = [record for record in self._own_records() if record.get("tier") in TIERS]
        stored = self._workspace.tiers().latest.get(self.issue)
        written = to_seconds(str(records[-1].get("timestamp"))) if records else 0
        if stored and (not records or 0 < written < to_seconds(stored.at) - _SAME_RUN):
            return stored.tier
        return str(records[-1]["tier"]) if records else None

    def _keep(self, stage: str, found: Assessment) -> Json:
        workspace = self._workspace
        # Two runs at once must not drop each other's record from the history.
        with triage_lock(workspace.store, _PATIENCE):
            record = {
                "repo": str(workspace.repo),
                "issue": self.issue,
                "stage": stage,
                "previous_tier": self._recorded_tier(),
                **found.to_json(),
                "criteria_file": self.criteria.name,
                "timestamp": to_iso(time.time()),
                "history": self._folder.records(),
            }
            self._folder.write(record)
            workspace.record_tier(self.issue, found.tier, found.source, stage, found.scores)
        return record


def by_scores(criteria: Criteria, stage: str, state: TriageState, scores: Scores, source: str) -> Assessment:
    choice = criteria.decide(stage, scores)
    return Assessment(choice.tier, source, choice.reason, state, scores, choice.uncertain)


def by_heuristic(criteria: Criteria, stage: str, state: TriageState, located: int = 0) -> Assessment:
    scores, clues = guess(state.values, criteria.questions, located)
    choice = criteria.decide(stage, scores)
    deciding = sorted((clue for clue in clues if clue.question in choice.questions), key=lambda clue: -clue.points)
    words = [clue.what for clue in deciding if clue.points > 0] or [clue.what for clue in deciding]
    if choice.tier == MIDDLE and not deciding:
        choice = TierChoice(MIDDLE, f"there is no evidence of its size, so {MIDDLE} is only the default", True)
    reason = choice.reason
    if words:
        reason += f" (clues: {listed(list(dict.fromkeys(words)), most=_MOST_CLUES)})"
    if unknown := [question for question in scores if question not in QUESTIONS]:
        reason += f"; the heuristic does not know {listed(unknown, 'or')}, and gives 0.5"
    return Assessment(choice.tier, "heuristic", reason, state, scores, choice.uncertain)
