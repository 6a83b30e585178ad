"""A lint run as a SARIF 2.1.0 log, for code scanning and editors."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote

from dsh_plan import __version__
from dsh_plan.disk import real
from dsh_plan.lint.inputs import STDIN
from dsh_plan.lint.pipeline import LintRun
from dsh_plan.lint.rules import RULES, Rule
from dsh_plan.model import Finding, Json

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ROOT = "%SRCROOT%"
# In a message, `[a](b)` is a link and `{0}` is a placeholder.
_ESCAPES = str.maketrans({"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"})


def sarif_log(run: LintRun) -> Json:
    root = real(run.tree.root)
    notifications = [
        {"level": level, "message": _message(text)}
        for level, texts in (("warning", run.notices), ("error", run.unreadable))
        for text in texts
    ]
    only_run = {
        "tool": {"driver": {"name": "dsh-plan", "version": __version__, "rules": list(map(_rule, RULES.values()))}},
        "invocations": [{"executionSuccessful": not run.unreadable, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": [_result(one, _artifact(report.path, root)) for report in run.reports for one in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [only_run]}


def _message(text: str) -> Json:
    return {"text": text.translate(_ESCAPES)}


def _rule(rule: Rule) -> Json:
    summary = _message(rule.summary)
    about = dict.fromkeys(("shortDescription", "fullDescription", "help"), summary)
    return {"id": rule.name, **about, "defaultConfiguration": {"level": rule.severity}}


def _result(finding: Finding, artifact: Json) -> Json:
    region = {"startLine": finding.line, "startColumn": finding.column, "endColumn": finding.column + finding.length}
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message(finding.message),
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    }


def _artifact(name: str, root: Path) -> Json:
    """Code scanning finds a file by its path from the top of the work tree, wherever lint ran."""
    if name == STDIN:
        return {"uri": STDIN, "description": {"text": "standard input"}}
    place = real(Path(name).parent) / Path(name).name
    if not place.is_relative_to(root):
        return {"uri": place.as_uri()}
    return {"uri": quote(os.fsencode(place.relative_to(root).as_posix())), "uriBaseId": _ROOT}
