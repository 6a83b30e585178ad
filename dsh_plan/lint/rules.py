"""Every rule, as a row. The linter runs the rows, SARIF describes them, and the `rules` setting grades the warnings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from dsh_plan.lint import checks
from dsh_plan.lint.linter import LEVELS, Report
from dsh_plan.model import Finding, Severity


class Rule(NamedTuple):
    """A rule with no `check` is found while the text is read, or in `filing`."""

    name: str
    severity: Severity
    summary: str
    check: checks.Check | None = None


_ROWS = (
    Rule("missing-key", "error", "A required key is absent or has no value."),
    Rule("unknown-key", "error", "The block has a key that the format lacks, or front matter a misspelt one."),
    Rule("duplicate-key", "error", "A key is given twice."),
    Rule("invalid-value", "error", "A value is not one that its key allows."),
    Rule("syntax", "error", "A line or a list cannot be read."),
    Rule("unsupported-version", "error", "The block is in a later version of the format."),
    Rule("unclosed-block", "error", "The block has no end."),
    Rule("duplicate-block", "error", "The text has more than one block."),
    Rule("too-large", "error", "The block, its draft or its file is past a limit."),
    Rule("encoding", "error", "The file is not text in a readable encoding."),
    Rule("front-matter", "error", "A draft's front matter cannot be read."),
    Rule("unknown-draft", "error", "A name in a draft's after is not that of one draft."),
    Rule("draft-cycle", "error", "Drafts wait for each other."),
    Rule("missing-block", "warning", "A draft has no block."),
    Rule("missing-title", "warning", "A draft has no title."),
    Rule("duplicate-draft", "warning", "A draft is a copy of another."),
    Rule("deleted-draft", "warning", "A draft is after one that is gone, and not known to be filed."),
    Rule("ignored-key", "warning", "A blocker or parent in the front matter would be lost."),
    Rule("non-canonical", "warning", "The block is not in canonical form, or not last.", checks.non_canonical),
    Rule("size-large", "warning", "The work takes a day or more.", checks.size_large),
    Rule("unknown-area", "warning", "An area is outside the repo's vocabulary.", checks.unknown_area),
    Rule("no-such-file", "warning", "A path looks like a typo for a tracked one.", checks.no_such_file),
    Rule("closed-dependency", "warning", "A dependency is not open.", checks.closed_dependency),
    Rule("unknown-dependency", "warning", "A dependency is above every stored number.", checks.unknown_dependency),
    Rule(
        "similar-issue", "warning", "An open or recently closed issue looks like the same work.", checks.similar_issue
    ),
)
RULES = {rule.name: rule for rule in _ROWS}


def severity_of(name: str, levels: Mapping[str, str]) -> Severity | None:
    """How grave a rule is under the `rules` setting; None if it is off. An error stays one."""
    return "error" if RULES[name].severity == "error" else LEVELS[levels.get(name, "warning")]


def with_warnings(report: Report, facts: checks.LintFacts, levels: Mapping[str, str]) -> Report:
    """The report with its block's warnings. In a block with errors, the values that have none are still checked."""
    warnings = [
        Finding(place.line, place.column, rule.name, message, severity, max(1, len(place.text)))
        for rule in _ROWS
        if rule.check and (severity := severity_of(rule.name, levels))
        for place, message in rule.check(report, facts)
    ]
    return with_findings(report, warnings)


def with_findings(report: Report, more: Sequence[Finding]) -> Report:
    if not more:
        return report
    findings = sorted([*report.findings, *more], key=lambda finding: (finding.line, finding.column))
    return replace(report, findings=tuple(findings))
