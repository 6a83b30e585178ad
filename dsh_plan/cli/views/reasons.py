"""A package's reasons and blockers, in a few words."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from dsh_plan.model import Json
from dsh_plan.planner.records import Blocker, Package, PlannedIssue
from dsh_plan.text.wording import count, listed, quoted

STATUS_WORDS = {
    "in_progress": "in progress",
    "done": "done",
    "ready": "ready",
    "blocked": "blocked",
    "needs_human": "in need of a human",
}
_MOST_NOTES = 2
_MOST_BLOCKERS = 3

# Why a package is not on offer.
_TAKEN: dict[str, Callable[[Json], str]] = {
    "started": lambda facts: f"started here on {facts['at'][:10]}" if facts["at"] else "started here",
    "marked-done": lambda facts: "marked done",
    "pull-request": lambda facts: "pull request " + listed([f"#{n}" for n in facts["pullRequests"]], most=2),
    "assigned": lambda facts: "assigned to " + listed(facts["assignees"], most=2),
}
_NOTES: dict[str, Callable[[Json], str]] = {
    "pinned": lambda facts: "pinned",
    "blocks-pinned": lambda facts: f"blocks pinned #{facts['issue']}",
    "deferred": lambda facts: "deferred",
    "priority": lambda facts: str(facts["label"] if len(facts["label"]) <= 4 else facts["importance"]),
    "decision-importance": lambda facts: "" if facts["importance"] == "medium" else f"judged {facts['importance']}",
    "inherits-priority": lambda facts: f"{facts['importance']} via #{facts['issue']}",
    "unblocks": lambda facts: f"unblocks {facts['packages']:,}",
    "due": lambda facts: f"due {facts['date']}",
    "bug": lambda facts: "bug",
    "votes": lambda facts: count(facts["votes"], "vote"),
    "activity": lambda facts: count(facts["comments"], "comment"),
}
_ORIGINS = {
    "native": 'set as "blocked by" on GitHub',
    "block": "dependsOn in its block",
    "local": "added on this machine, with `dsh-plan depend`",
    "sub-issue": "set as parent and sub-issue on GitHub",
}


def package_note(package: Package, issues: Mapping[int, PlannedIssue], after: Sequence[int] = ()) -> str:
    """Who has it, what it waits for, or what most recommends it. Blockers among `after` are taken as closed."""
    if taken := next((reason for reason in package.rationale if reason.kind in _TAKEN), None):
        return _TAKEN[taken.kind](taken.facts)
    if package.status == "blocked":
        settled = {*package.issues, *after}
        blockers = (blocker for number in package.issues for blocker in issues[number].blocked_by)
        names = list(dict.fromkeys(_name(one) for one in blockers if one.ref.repo or one.ref.number not in settled))
        if deferred := package.reason("deferred-until"):
            return f"deferred until {deferred.facts['date']}"
        if names:
            return f"{'also ' if after else ''}waits for {listed(names, most=_MOST_BLOCKERS if len(names) < 4 else 2)}"
        if package.reason("blockers-unread"):
            return "some of its blockers are not known"
        if after:
            return "becomes ready"
    notes = [_NOTES[reason.kind](reason.facts) for reason in package.rationale if reason.kind in _NOTES]
    return ", ".join([note for note in notes if note][:_MOST_NOTES])


def origin(blocker: Blocker, whole: bool = False) -> str:
    """Where a dependency came from."""
    if blocker.source == "parent":
        return f"handed down from {f'#{blocker.via}' if blocker.via else blocker.quote}"
    if blocker.source == "text":
        return quoted(blocker.quote, len(blocker.quote) if whole else 80) + (
            f" in #{blocker.via}" if blocker.via else ""
        )
    return _ORIGINS.get(blocker.source, blocker.source)


def _name(blocker: Blocker) -> str:
    return f"PR {blocker.ref}" if blocker.is_pull_request else str(blocker.ref)
