"""Issues, packages and dates as people type them."""

from __future__ import annotations

import re
import unicodedata
from contextlib import suppress
from datetime import date

from dsh_plan.errors import Action, ArgumentError, RefusalError
from dsh_plan.model import Ref
from dsh_plan.text.references import REFERENCE, RepoNames
from dsh_plan.text.wording import quoted

Name = int | str

_PACKAGE = re.compile(r"(?:issues/)?wp((?:-[1-9][0-9]{0,8})+)")


def reference(name: Name, home: RepoNames) -> Ref:
    """From `12`, `#12`, `owner/repo#12` or a URL."""
    text = _plain(name).rstrip(",")
    if number := re.fullmatch(r"#?0*([1-9][0-9]{0,14})", text):
        return Ref(int(number[1]))
    if (match := REFERENCE.fullmatch(text)) and (ref := home.resolve(match)):
        return ref
    if numbers := package_numbers(text):
        raise ArgumentError(f"{text} is a package.", f"Name issues here, such as {' '.join(map(str, numbers))}.")
    raise ArgumentError(f"{quoted(text)} is not an issue on {home.host}.", "Write 12, '#12' or the issue's URL.")


def issue_number(name: Name, home: RepoNames) -> int:
    ref = reference(name, home)
    if ref.repo:
        raise RefusalError(
            f"{ref} is in another repo than {home.names[-1]}.",
            ("To plan that one, ", Action("other-repo", ref.repo), "."),
        )
    return ref.number


def package_numbers(name: Name) -> tuple[int, ...] | None:
    """The issues in a package's id or branch; None for any other name."""
    match = _PACKAGE.fullmatch(_plain(name).lower())
    return tuple(map(int, match[1][1:].split("-"))) if match else None


def iso_date(day: date | str) -> str:
    if isinstance(day, date):
        return day.isoformat()[:10]
    if parts := re.fullmatch(r"([0-9]{4})[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})", _plain(day)):
        with suppress(ValueError):
            return date(*map(int, parts.groups())).isoformat()
    raise ArgumentError(f"{quoted(day)} is not a date.", "Write it as YYYY-MM-DD.")


def _plain(name: Name) -> str:
    return unicodedata.normalize("NFKC", str(name)).strip()
