"""The linter's findings."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from dsh_plan.block.canonical import Rewrite
from dsh_plan.cli.cells import safe, width
from dsh_plan.cli.console import Console, Span
from dsh_plan.lint.linter import Report
from dsh_plan.model import Finding
from dsh_plan.text.wording import count

_BEFORE, _SHOWN = 60, 110


def show_findings(console: Console, reports: Sequence[Report]) -> None:
    for report in reports:
        lines = report.text.split("\n")
        for finding in report.findings:
            style = "bold red" if finding.severity == "error" else "bold yellow"
            place = Span(f"{report.path}:{finding.line}:{finding.column}:", "bold")
            severity, rule = Span(f"{finding.severity}:", style), Span(f"[{finding.rule}]", "dim")
            console.line(place, " ", severity, f" {finding.message} ", rule)
            if finding.line <= len(lines) and lines[finding.line - 1].strip():
                _underline(console, lines[finding.line - 1], finding, style)


def show_fixes(console: Console, fixes: Mapping[str, Rewrite]) -> None:
    """Each block that was rewritten, with the lines that went and those that came."""
    for path, fix in fixes.items():
        place = Span(f"{path}:{fix.line}:{fix.column}:", "bold")
        console.line(place, " ", Span("fixed:", "bold green"), " the block is now in canonical form")
        for sign, style, line in _changes(fix):
            console.line(Span(f"{sign:>5} | ", "dim"), Span(line, style))


def _changes(fix: Rewrite) -> Iterator[tuple[str, str, str]]:
    from difflib import SequenceMatcher

    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, fix.old, fix.new).get_opcodes():
        if kind != "equal":
            yield from (("-", "red", line) for line in fix.old[old_start:old_end])
            yield from (("+", "green", line) for line in fix.new[new_start:new_end])


def tally(reports: Sequence[Report]) -> str:
    severities = [finding.severity for report in reports for finding in report.findings]
    found = [count(severities.count(name), name) for name in ("error", "warning") if name in severities]
    blocks = count(sum(report.block is not None for report in reports), "valid block")
    return f"{count(len(reports), 'file')}: {', '.join([blocks, *found])}."


def _underline(console: Console, line: str, finding: Finding, style: str) -> None:
    """A long line is shown round the place."""
    column = finding.column - 1
    start = max(0, column - _BEFORE) if len(line) > _SHOWN else 0
    end = min(start + _SHOWN, len(line))
    before = ("..." if start else "") + safe(line[start:column])
    marked = safe(line[column : min(end, column + finding.length)])
    gutter = f"{finding.line:>5} | "
    console.line(Span(gutter, "dim"), before, line[column:end], "..." if end < len(line) else "")
    marks = "^" + "~" * (width(marked) - 1)
    console.line(Span("| ".rjust(len(gutter)), "dim"), " " * width(before), Span(marks, style))
