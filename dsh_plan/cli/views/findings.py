"""The linter's findings."""

from __future__ import annotations

from collections.abc import Sequence

from dsh_plan.cli.cells import safe, width
from dsh_plan.cli.console import Console, Span
from dsh_plan.lint import Report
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
