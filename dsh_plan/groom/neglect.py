"""What has been left lying: a label that outlived its blockers, an idle assignment, an issue that nobody follows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from dsh_plan.backlog import Backlog, Overrides
from dsh_plan.drafts.shell import one_item
from dsh_plan.evidence.labels import label_meaning, meaning
from dsh_plan.groom.findings import Lead, closing
from dsh_plan.model import Ref
from dsh_plan.plan.momentum import MANY_VOTES
from dsh_plan.plan.records import Plan, PlannedIssue
from dsh_plan.planner.dependencies import stated_blockers
from dsh_plan.planner.facts import days_before
from dsh_plan.planner.trust import Trust
from dsh_plan.store.quiet import Quiet
from dsh_plan.text.wording import listed, quoted

IDLE_DAYS, STALE_DAYS = 90, 365
_MANY_VOICES = 5
# The labels by which projects tell a stale bot to keep off.
_KEPT = (
    "pinned",
    "keep",
    "keepopen",
    "nostale",
    "notstale",
    "neverstale",
    "staleexempt",
    "lifecyclefrozen",
    "security",
)


def unblocked(backlog: Backlog, plan: Plan, trust: Trust) -> Iterator[Lead]:
    items = {item.number: item for item in backlog.issues}
    labels = {number: label for number in plan.issues if (label := label_meaning(items[number], "blocked"))}
    blockers = defaultdict(set)
    for number, blocker in stated_blockers(items, trust) if labels and not backlog.partial else ():
        blockers[number].add(blocker.ref)
    closed = {Ref(one.number) for one in backlog.closed}
    closed |= {ref for ref, state in backlog.elsewhere.items() if state in ("closed", "duplicate")}
    blocked = {number for package in plan.packages if package.status == "blocked" for number in package.issues}
    for number, label in labels.items():
        refs, waits = sorted(blockers[number]), plan.issues[number].blocked_by or items[number].blockers_unread
        if refs and closed.issuperset(refs) and not waits and number not in blocked:
            names = [str(ref) for ref in refs]
            ended = f"blocker {names[0]} has" if len(refs) == 1 else f"blockers {listed(names, most=4)} have"
            evidence = f"It is labelled {quoted(label, 40)}, but its {ended} closed."
            yield Lead("unblocked", number, evidence, " ".join(names), ("edit", "--remove-label", one_item(label)))


def neglected(plan: Plan, overrides: Overrides, quiet: Mapping[int, Quiet]) -> Iterator[Lead]:
    """Longest untouched first. `quiet` has the issues and pull requests that were left for `IDLE_DAYS` or more."""
    year_ago = days_before(plan.synced_until, STALE_DAYS)
    waited_for = {one.ref.number for issue in plan.issues.values() for one in issue.blocked_by if not one.ref.repo}
    kept = {mark.issue for mark in plan.overrides if mark.action == "pin" or mark.until}
    kept |= waited_for | {row.issue for row in plan.needs_human if row.reason == "dashboard"}
    busy = {number for claim in overrides.claims for number in claim.issues}
    busy |= {number for package in plan.packages if package.reason("remote-branch") for number in package.issues}
    for number in sorted(quiet.keys() & plan.issues.keys() - busy, key=lambda number: (quiet[number].since, number)):
        issue, own = plan.issues[number], quiet[number]
        # Work on a pull request or on a part leaves no trace in the issue itself.
        others = [*issue.pull_requests, *(one.number for one in issue.named_by if not one.merged)]
        others += (
            one.ref.number for one in issue.blocked_by if one.source in ("sub-issue", "part") and not one.ref.repo
        )
        if not all(other in quiet for other in others):
            continue
        day = own.since[:10]
        if issue.assignees:
            who = listed([f"@{login}" for login in issue.assignees], most=3)
            evidence = f"It is assigned to {who}, and nothing has happened since {day}."
            action = "edit", "--remove-assignee", ",".join(map(one_item, issue.assignees))
            yield Lead("idle-assignee", number, evidence, f"{day} {' '.join(issue.assignees)}", action)
        elif all(quiet[one].since < year_ago for one in (number, *others)) and not (
            number in kept or _matters(issue, own)
        ):
            evidence = f"No person has touched it since {day}, and nothing waits for it."
            comment = f"Closing this, as there has been no activity since {day}. Please say so if it still matters."
            yield Lead("stale", number, evidence, day, closing(comment))


def _matters(issue: PlannedIssue, quiet: Quiet) -> bool:
    is_followed = quiet.votes >= MANY_VOTES or quiet.voices >= _MANY_VOICES
    is_planned = issue.importance in ("critical", "high") or issue.milestone is not None
    return is_followed or is_planned or any(meaning(label) in _KEPT for label in issue.labels)
