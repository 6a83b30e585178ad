"""What `plan` and `next` both show: the first line, packages as rows, and what needs a human."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from dsh_plan.cli.console import Cell, Console, Span
from dsh_plan.cli.views.reasons import package_note
from dsh_plan.planner.records import NOTHING_SENT, Package, PlannedIssue, Summary
from dsh_plan.text.wording import count, duration

Issues = Mapping[int, PlannedIssue]
_ROOM_FOR_IDS = 100
_NOTE_STYLES = {"critical": "red", "high": "yellow"}


def show_header(console: Console, repo: str, summary: Summary, age: float | None) -> None:
    when = "partly synced" if age is None else "synced just now" if age < 60 else f"synced {duration(age)} ago"
    console.line(Span(repo, "bold"), f": {count(summary.issues, 'open issue')}", Span(f", {when}", "dim"))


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
        console.heading("To sharpen the plan")
    for note in notes:
        console.paragraph(note, "  - ")
