"""What happened between two plans that the user would want to hear of."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from dsh_plan.notify.message import Event, one_line
from dsh_plan.plan.diff import Diff, Places
from dsh_plan.plan.records import Cycle, NeedsHuman, Plan
from dsh_plan.plan.wording import trouble
from dsh_plan.text.wording import count

_MOST_LINES = 4
_MOST_TITLE = 100


def with_claims(diff: Diff) -> Places:
    """Take in what was started or given back since, and leave every event still to be found."""
    closed = {number for titles in diff.closed_claims() for number in titles}
    kept = {number: replace(old, is_claimed=number in closed) for number, old in diff.before.items()}
    for number, new in diff.after.items():
        if new.is_claimed:
            old = kept.pop(number, new)
            kept[number] = replace(new, status=old.status, is_blocked=old.is_blocked)
    return kept


def events_in(diff: Diff) -> list[Event]:
    plan, closed = diff.plan, diff.closed_claims()
    ready = [_titles(plan, package.issues) for package in diff.unblocked()]
    blocked = [_titles(plan, package.issues) for package in diff.blocked_claims()]
    cycles = {cycle.issues[0]: cycle for cycle in plan.cycles}
    humans = [_human(row, plan.issues[row.issue].title, cycles) for row in diff.new_for_humans()]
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


def _human(row: NeedsHuman, title: str, cycles: Mapping[int, Cycle]) -> str:
    why = trouble(row, cycles)
    return f"#{row.issue} {one_line(title, _MOST_TITLE - len(why) - 12)} ({why})"


def _titles(plan: Plan, numbers: Iterable[int]) -> dict[int, str]:
    return {number: plan.issues[number].title for number in numbers}
