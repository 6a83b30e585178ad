"""What `plan` and `next` both show: the first line, packages as rows, and what needs a human."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from dsh_plan.cli.console import Cell, Console, Span, complain
from dsh_plan.plan.next import Narrowing
from dsh_plan.plan.records import (
    LIKELY_DUPLICATE,
    NOTHING_SENT,
    Cycle,
    NeedsHuman,
    Package,
    PlannedIssue,
    PlanWarning,
    Summary,
)
from dsh_plan.plan.wording import REMEDIES, held_up, package_note, trouble, waits_for
from dsh_plan.text.wording import count, duration

Issues = Mapping[int, PlannedIssue]

_STEPS_SHOWN = 6
_SHOWN = 5
_ROOM_FOR_IDS = 100
_NOTE_STYLES = {"critical": "red", "high": "yellow"}


def synced(age: float | None) -> str:
    return "partly synced" if age is None else "synced just now" if age < 60 else f"synced {duration(age)} ago"


def show_header(console: Console, repo: str, summary: Summary, age: float | None) -> None:
    console.line(Span(repo, "bold"), f": {count(summary.issues, 'open issue')}", Span(f", {synced(age)}", "dim"))


def show_narrowing(console: Console, narrowing: Narrowing) -> None:
    if narrowing.terms():
        console.paragraph(f"Only work with {narrowing.words()}.")


def number(issue: PlannedIssue) -> Span:
    """Only a draft has no URL."""
    return Span(f"#{issue.number}", "cyan", issue.url) if issue.url else Span(f"#{issue.number} (draft)", "yellow")


def stated_size(issue: PlannedIssue) -> str:
    return {"default": "", "model": f"~{issue.size}"}.get(issue.size_from, issue.size)


def show_packages(console: Console, packages: Iterable[Package], issues: Issues, *, after: Sequence[int] = ()) -> None:
    """One row for each issue. Blockers among `after` are taken as closed."""
    rows: list[list[Cell]] = []
    for package in packages:
        style = _NOTE_STYLES.get(package.importance, "dim") if package.status == "ready" else "dim"
        # An id only repeats the issue numbers, so on a narrow terminal the titles get its room.
        name = package.id if console.width >= _ROOM_FOR_IDS else ""
        note = Span(package_note(package, issues, after), style)
        for issue in (issues[own] for own in package.issues):
            rows.append([name, number(issue), stated_size(issue), issue.title, note])
            name, note = "", Span(f"goes with #{package.issues[0]}", "dim")
    console.table(rows, stretch=3)


def show_more(console: Console, hidden: int, words: str = "more") -> None:
    if hidden > 0:
        console.line(Span(f"  and {hidden:,} {words}", "dim"))


def show_notes(console: Console, notes: Sequence[str]) -> None:
    notes = [note for note in notes if note != NOTHING_SENT]
    if notes:
        console.line()
    for note in notes:
        console.paragraph(Span(note, "dim"))


def show_duplicates(console: Console, warnings: Iterable[PlanWarning]) -> None:
    if found := [warning for warning in warnings if warning.kind == LIKELY_DUPLICATE]:
        console.heading("Perhaps the same work", Span(" (`dsh-plan groom` settles it)", "dim"))
        for warning in found:
            console.paragraph(Span(warning.message, "yellow"), "  ")


def show_warnings(warnings: Sequence[PlanWarning], *, everything: bool = False) -> None:
    """All but those of `show_duplicates`."""
    warnings = [warning for warning in warnings if warning.kind != LIKELY_DUPLICATE]
    shown = warnings if everything or len(warnings) <= _SHOWN + 1 else warnings[:_SHOWN]
    for warning in shown:
        complain("warning", f"{warning.message} [{warning.kind}]")
    if hidden := len(warnings) - len(shown):
        complain("warning", f"There are {hidden:,} more. `dsh-plan plan --all` shows them.")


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


def _show_cycle(console: Console, cycle: Cycle, most: int | None) -> None:
    console.paragraph(Span("To break the cycle, remove one of these dependencies:", "dim"), "  ")
    for issue, blocker in cycle.path[:most]:
        console.paragraph(Span(waits_for(issue, blocker), "dim"), "    ")
    if most and len(cycle.path) > most:
        console.line(Span(f"    and {count(len(cycle.path) - most, 'more step')}", "dim"))
