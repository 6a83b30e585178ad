"""The issues that need a human: what is wrong, what waits behind each, and the way out."""

from __future__ import annotations

from collections.abc import Sequence

from dsh_plan.cli.cells import cut, safe
from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.reasons import origin
from dsh_plan.cli.views.rows import Issues, number
from dsh_plan.planner.records import Cycle, NeedsHuman
from dsh_plan.text.wording import count, listed, quoted

_STEPS_SHOWN = 6


def show_needs_human(
    console: Console, rows: Sequence[NeedsHuman], cycles: Sequence[Cycle], issues: Issues, most: int | None
) -> None:
    """A cycle is one entry, however many issues it has."""
    by_id = {cycle.issues[0]: cycle for cycle in cycles}
    entries = list({row.cycle or row.issue: row for row in rows}.values())
    if entries:
        console.heading("Needs a human")
    for row in entries[:most]:
        if row.cycle:
            _show_cycle(console, by_id[row.cycle], row, _STEPS_SHOWN if most else None)
        else:
            issue = issues[row.issue]
            console.line("  ", number(issue), " ", cut(safe(issue.title), console.width - 4 - len(str(row.issue))))
            console.paragraph(Span(_trouble(row) + _behind(row), "dim"), "    ")
    if most and len(entries) > most:
        console.line(Span(f"  and {len(entries) - most:,} more; `dsh-plan plan --all` shows them", "dim"))


def _trouble(row: NeedsHuman) -> str:
    if row.reason == "umbrella":
        return "An umbrella that waits for nothing: split it into sub-issues, or close it."
    if row.reason == "held-by-label":
        return f"Held by the label {quoted(row.label or '')}: take it off, or close the issue."
    return row.reason


def _behind(row: NeedsHuman) -> str:
    if not row.waiting:
        return ""
    level = f"{'' if row.waiting == 1 else 'the most important '}of {row.waiting_importance} priority"
    return f" {count(row.waiting, 'issue waits', 'issues wait')} behind it, {level}."


def _show_cycle(console: Console, cycle: Cycle, row: NeedsHuman, most: int | None) -> None:
    members = listed([f"#{own}" for own in cycle.issues], most=most)
    console.paragraph(f"{members} wait for each other in a cycle", "  ")
    for issue, blocker in cycle.path[:most]:
        console.paragraph(Span(f"#{issue} waits for {blocker.ref}: {origin(blocker)}", "dim"), "    ")
    if most and len(cycle.path) > most:
        console.line(Span(f"    and {count(len(cycle.path) - most, 'more step')}", "dim"))
    console.paragraph(Span(f"Remove one of these dependencies.{_behind(row)}", "dim"), "    ")
