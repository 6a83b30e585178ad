"""The warnings about what a commit message closes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dsh_plan.block.source import Piece
from dsh_plan.errors import SettingsError
from dsh_plan.gitrepo.git import find_root
from dsh_plan.hooks.closing import Closing
from dsh_plan.hooks.stored import Stored, read_stored
from dsh_plan.lint.linter import LEVELS
from dsh_plan.model import Finding, Json, Ref
from dsh_plan.text.wording import listed

_MOST_NAMED = 5


def check_closings(text: str, closings: Sequence[Closing], folder: Path) -> list[Finding]:
    """The findings, as the `rules` setting grades them."""
    numbers = {int(one.reference["number"] or one.reference["url_number"]) for one in closings}
    stored = read_stored(folder, numbers)
    closed: dict[Ref, re.Match[str]] = {}
    for closing in closings:
        if ref := stored.repo.resolve(closing.reference):
            closed.setdefault(ref, closing.reference)
    findings = [*_against_the_plan(text, closed, stored), *_lists(text, closings, closed, stored)]
    rules = _rules(folder) if findings else {}
    graded = ((finding, LEVELS.get(str(rules.get(finding.rule)), "warning")) for finding in findings)
    return [replace(finding, severity=severity) for finding, severity in graded if severity]


def _against_the_plan(text: str, closed: dict[Ref, re.Match[str]], stored: Stored) -> Iterator[Finding]:
    for ref, reference in closed.items():
        if ref.repo:
            continue
        if left := [str(blocker) for blocker in stored.blockers.get(ref.number, ()) if blocker not in closed]:
            message = (
                f"{ref} waits for {listed(left, most=_MOST_NAMED)}, which this message does not close; "
                f'see `dsh-plan why {ref.number}`, or write "Refs {ref}"'
            )
            yield _warning(text, reference.start(), reference.end(), "closes-blocked", message)
        if not stored.is_planned(ref.number):
            own = listed([f"#{number}" for number in stored.started], most=_MOST_NAMED)
            message = f'{ref} is not in the started package, which has {own}; check the number, or write "Refs {ref}"'
            yield _warning(text, reference.start(), reference.end(), "closes-unplanned", message)


def _lists(
    text: str, closings: Sequence[Closing], closed: dict[Ref, re.Match[str]], stored: Stored
) -> Iterator[Finding]:
    for closing in closings:
        if left := [one for one in closing.trailing if stored.repo.resolve(one) not in closed]:
            first, names = closing.reference[0], list(dict.fromkeys(one[0] for one in left))
            fixed = ", closes ".join([first, *names[:_MOST_NAMED]]) + (", ..." if names[_MOST_NAMED:] else "")
            message = f'GitHub closes only {first}, since each issue needs its own word; write "Closes {fixed}"'
            yield _warning(text, left[0].start(), left[-1].end(), "closes-list", message)


def _warning(text: str, start: int, end: int, rule: str, message: str) -> Finding:
    place = Piece.at(text, start, end)
    return Finding(place.line, place.column, rule, message, "warning", len(place.text.partition("\n")[0]))


def _rules(folder: Path) -> Json:
    """Broken settings stop no commit. They are not checked either, which would cost the import of jsonschema."""
    from dsh_plan.settings.layers import read_settings

    try:
        rules = read_settings(find_root(folder)).values["rules"]
    except SettingsError:
        return {}
    return rules if isinstance(rules, dict) else {}
