"""Check a commit message: its block, and what it closes."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_plan.disk import decode, write_atomically
from dsh_plan.hooks.message import OFFER, read_conventions, read_message

if TYPE_CHECKING:
    from dsh_plan.lint.linter import Report

# The diff of `git commit -v` may be long, and is recognised without asking git for its comment prefix.
_VERBOSE_DIFF = re.compile(rb" -{24} >8 -{24}\n(?:.*\n){2,6}diff --git ")
_OFFERED = re.compile(rb"^(\S+) %b\r?\n" % re.escape(OFFER.encode()), re.MULTILINE)
_MAY_BE_REFERENCE = re.compile(r"[#/-][1-9]")


def check_message(path: Path, folder: Path) -> Report | None:
    """None for an ordinary message, which costs no call of git and no look at the store."""
    data = _without_offer(path, read_message(path))
    typed = data[: diff.start()] if (diff := _VERBOSE_DIFF.search(data)) else data
    if not _may_hold_block(typed) and not _closes_something(decode(typed, "replace")):
        return None
    from dsh_plan.hooks.closing import find_closings
    from dsh_plan.lint.linter import Report, lint_text
    from dsh_plan.text.markdown import unix_lines

    conventions = read_conventions(folder)
    text = conventions.as_committed(unix_lines(conventions.decoded(data)))
    linted = lint_text(text, path=str(path))
    findings = list(linted.findings)
    if closings := find_closings(text):
        from dsh_plan.hooks.closing_rules import check_closings

        findings += check_closings(text, closings, folder)
    findings.sort(key=lambda finding: (finding.line, finding.column))
    return Report(str(path), linted.block, tuple(findings), text)


def _without_offer(path: Path, data: bytes) -> bytes:
    """Under a `--cleanup` flag, of which no hook is told, git would commit the lines that were not uncommented."""
    if offer := _OFFERED.search(data):
        lines = rb"(?m)^%b Closes #\d+\r?\n" % re.escape(offer[1])
        data = data[: offer.start()] + re.sub(lines, b"", data[offer.end() :])
        write_atomically(path, data, path.stat().st_mode & 0o777)
    return data


def _closes_something(text: str) -> bool:
    if not _MAY_BE_REFERENCE.search(text):
        return False
    from dsh_plan.hooks.closing import find_closings

    return bool(find_closings(text))


def _may_hold_block(data: bytes) -> bool:
    # This spares nearly every commit the import of the linter.
    if b"<!--" not in data.replace(b"\0", b""):
        return False
    from dsh_plan.lint.linter import may_hold_block

    return may_hold_block([data])
