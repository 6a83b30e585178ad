"""What happened between two plans that the user would want to hear of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from dsh_plan.notify.message import Event, one_line
from dsh_plan.plan.records import NeedsHuman, Package, Plan
from dsh_plan.store.announced import Seen
from dsh_plan.text.wording import count

_MOST_LINES = 4
_MOST_TITLE = 100
_TROUBLES = {"dependency-cycle": "in a cycle", "umbrella": "an umbrella", "held-by-label": "held by a label"}


def seen_in(plan: Plan) -> Seen:
    states = dict.fromkeys(plan.issues, "human")
    for package in plan.packages:
        states.update(dict.fromkeys(package.issues, "blocked" if _is_blocked(plan, package) else "free"))
    return Seen(states, tuple(_titles(plan, package.issues) for package in plan.packages if _is_started(package)))


def with_starts(seen: Seen, now: Seen) -> Seen:
    """Take in what was started or given back since, and leave every event still to be found."""
    closed = tuple(titles for titles in seen.started if now.states.keys().isdisjoint(titles))
    states = {number: now.states[number] for titles in now.started for number in titles}
    return Seen(states | seen.states, (*closed, *now.started))


def events_since(seen: Seen, plan: Plan) -> list[Event]:
    """Issues are compared, not packages, whose ids change as issues come and go."""
    was = seen.states
    ready = [
        _titles(plan, package.issues)
        for package in plan.ready
        if any(was.get(number) == "blocked" and not plan.issues[number].blocked_by for number in package.issues)
    ]
    closed = [titles for titles in seen.started if plan.issues.keys().isdisjoint(titles)]
    blocked = [
        _titles(plan, package.issues)
        for package in plan.packages
        if _is_started(package) and _is_blocked(plan, package) and any(was.get(n) == "free" for n in package.issues)
    ]
    humans = [_human(plan, row) for row in plan.needs_human if was.get(row.issue) != "human"]
    kinds = (
        ("ready", f"{count(len(ready), 'package')} ready", "Ready", _lines(ready)),
        ("goal", f"{count(len(blocked), 'started package')} blocked", "Blocked", _lines(blocked)),
        ("goal", f"{count(len(closed), 'started package')} closed", "Closed", _lines(closed)),
        ("question", f"{count(len(humans), 'issue needs', 'issues need')} a human", "Needs a human", humans),
    )
    return [Event(trigger, title, _body(lines, f"{lead}: ")) for trigger, title, lead, lines in kinds if lines]


def syncs_failing(failure: Exception) -> Event:
    return Event("error", "syncs are failing", str(failure))


def proposal(package_id: str, titles: Mapping[int, str]) -> Event:
    return Event("approval", f"an agent proposes {package_id}", _body(_lines([titles])))


def _body(lines: list[str], lead: str = "") -> str:
    more = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
    return "\n".join([*(lead + one_line(line, _MOST_TITLE) for line in lines[:_MOST_LINES]), *more])


def _lines(packages: Iterable[Mapping[int, str]]) -> list[str]:
    return [f"#{number} {title}" for titles in packages for number, title in titles.items()]


def _human(plan: Plan, row: NeedsHuman) -> str:
    trouble = f"held by {one_line(row.label, 30)}" if row.label else _TROUBLES.get(row.reason, row.reason)
    return f"#{row.issue} {one_line(plan.issues[row.issue].title, _MOST_TITLE - len(trouble) - 12)} ({trouble})"


def _titles(plan: Plan, numbers: Iterable[int]) -> dict[int, str]:
    return {number: plan.issues[number].title for number in numbers}


def _is_started(package: Package) -> bool:
    return bool(package.reason("started") or package.reason("marked-done"))


def _is_blocked(plan: Plan, package: Package) -> bool:
    """Work in progress keeps its status when something comes to block it."""
    blockers = (blocker.ref for number in package.issues for blocker in plan.issues[number].blocked_by)
    return package.status == "blocked" or any(ref.repo or ref.number not in package.issues for ref in blockers)
