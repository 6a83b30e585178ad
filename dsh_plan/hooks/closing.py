"""Where a commit message closes issues, and where it only seems to."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from dsh_plan.model import GITHUB_COM
from dsh_plan.text.references import REFERENCE, RepoNames, closed_by

_JOINER = r"(?:[,，、&+/]|,?\s*\band)"
# Only a joiner carries a list over the end of a line.
_BETWEEN_ITEMS = re.compile(rf"[ \t]+|[ \t]*(?:{_JOINER}[ \t]*\n?|\n[ \t]*{_JOINER})[ \t]*", re.IGNORECASE)
_LONGEST_GAP = 40


@dataclass(frozen=True, slots=True)
class Closing:
    """A reference after a closing word. `trailing` are those listed after it, which have no word of their own."""

    reference: re.Match[str]
    trailing: list[re.Match[str]] = field(default_factory=list)


def find_closings(text: str) -> list[Closing]:
    """Those of every repo, so that the message can be searched before git is asked which repo this is."""
    closings: list[Closing] = []
    position, in_list = 0, False
    for reference in REFERENCE.finditer(text):
        gap, position = text[position : reference.start()], reference.end()
        if _closes(gap, reference):
            closings.append(Closing(reference))
            in_list = True
        elif in_list and len(gap) <= _LONGEST_GAP and _BETWEEN_ITEMS.fullmatch(gap) and _closes("Closes ", reference):
            closings[-1].trailing.append(reference)
        else:
            in_list = False
    return closings


def _closes(before: str, reference: re.Match[str]) -> bool:
    repo, host = reference["repo"] or reference["url_repo"] or "", reference["host"] or GITHUB_COM
    return bool(closed_by(before + reference[0], RepoNames((repo.lower(),), host.lower())))
