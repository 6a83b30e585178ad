"""What `plan` and `next` both show: the first line, packages as rows, and what needs a human."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from dsh_plan.cli.console import Cell, Console, Span
from dsh_plan.cli.views.reasons import package_note
from dsh_plan.planner.records import Package, PlannedIssue, Summary
from dsh_plan.text.wording import count, duration

Issues = Mapping[int, PlannedIssue]
# The columns of `package_rows` are the package, the issue, its size, its title and a note.
TITLE = 3
_NOTE_STYLES = {"critical": "red", "high": "yellow"}


def show_header(console: Console, repo: str, summary: Summary, age: float | None) -> None:
    when = "partly synced" if age is None else "synced just now" if age < 60 else f"synced {duration(age)} ago"
    console.line(Span(repo, "bold"), f": {count(summary.issues, 'open issue')}", Span(f", {when}", "dim"))


def number(issue: PlannedIssue) -> Span:
    return Span(f"#{issue.number}", "cyan", issue.url)


def stated_size(issue: PlannedIssue) -> str:
    return "" if issue.size_from == "default" else issue.size


def package_rows(packages: Iterable[Package], issues: Issues, *, after: Sequence[int] = ()) -> list[list[Cell]]:
    """One row for each issue. Blockers among `after` are taken as closed."""
    rows: list[list[Cell]] = []
    for package in packages:
        style = _NOTE_STYLES.get(package.importance, "dim") if package.status == "ready" else "dim"
        for at, issue in enumerate(issues[own] for own in package.issues):
            note = Span("same files" if package.reason("files-overlap") else "", "dim")
            if not at:
                note = Span(package_note(package, issues, after), style)
            rows.append(["" if at else package.id, number(issue), stated_size(issue), issue.title, note])
    return rows


def show_notes(console: Console, notes: Sequence[str]) -> None:
    if notes:
        console.heading("To sharpen the plan")
    for note in notes:
        console.paragraph(note, "  - ")
