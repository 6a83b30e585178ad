"""The issues that need a human: what is wrong, what waits behind each, and the way out."""

from __future__ import annotations

from collections.abc import Sequence

from dsh_plan.cli.console import Console, Span
from dsh_plan.cli.views.reasons import origin
from dsh_plan.cli.views.rows import Issues, number, show_more
from dsh_plan.planner.records import Cycle, NeedsHuman
from dsh_plan.text.wording import count, listed, quoted

_STEPS_SHOWN = 6
REMEDIES = {
    "umbrella": "An umbrella is not work in itself: make its parts its sub-issues, or close it.",
    "held-by-label": "A held issue comes back when its label is taken off.",
    "duplicate-blocker": (
        'Where a blocker was closed as a duplicate, comment "Duplicate of #N" on it, or take the dependency away.'
    ),
    "unclear": "An unclear issue comes back once it says what to do, or with `dsh-plan pin`.",
}


def show_needs_human(
    console: Console, rows: Sequence[NeedsHuman], cycles: Sequence[Cycle], issues: Issues, most: int | None
) -> None:
    """A cycle is one entry, however many issues it has."""
    by_id = {cycle.issues[0]: cycle for cycle in cycles}
    first_of = {row.cycle: row for row in reversed(rows)}
    entries = [row for row in rows if row.cycle is None or row is first_of[row.cycle]]
    shown = entries[:most]
    if not shown:
        return
    console.heading("Needs a human")
    notes = (Span(trouble(row, by_id) + held_up(row), "yellow" if row.waiting else "dim") for row in shown)
    console.table([[number(issues[r.issue]), issues[r.issue].title, n] for r, n in zip(shown, notes, strict=True)], 1)
    show_more(console, len(entries) - len(shown), "more; `dsh-plan plan --all` shows them")
    for cycle in (by_id[row.cycle] for row in shown if row.cycle):
        _show_cycle(console, cycle, _STEPS_SHOWN if most else None)
    for reason, remedy in REMEDIES.items():
        if any(row.reason == reason for row in shown):
            console.paragraph(Span(remedy, "dim"), "  ")


def trouble(row: NeedsHuman, cycles: dict[int, Cycle]) -> str:
    if row.cycle:
        return "cycle with " + listed([f"#{other}" for other in cycles[row.cycle].issues if other != row.issue], most=2)
    if row.reason == "duplicate-blocker":
        return "waits for a duplicate"
    return f"held by {quoted(row.label, 30)}" if row.label else row.reason


def held_up(row: NeedsHuman) -> str:
    if not row.waiting:
        return ""
    level = row.waiting_importance if row.waiting == 1 else f"top: {row.waiting_importance}"
    return f", blocks {row.waiting:,} ({level})"


def _show_cycle(console: Console, cycle: Cycle, most: int | None) -> None:
    console.paragraph(Span("To break the cycle, remove one of these dependencies:", "dim"), "  ")
    for issue, blocker in cycle.path[:most]:
        console.paragraph(Span(f"#{issue} waits for {blocker.ref}: {origin(blocker)}", "dim"), "    ")
    if most and len(cycle.path) > most:
        console.line(Span(f"    and {count(len(cycle.path) - most, 'more step')}", "dim"))
