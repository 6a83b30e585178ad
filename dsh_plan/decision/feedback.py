"""Read the question and the right answer as the user types them for `feedback`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from dsh_plan.backlog import STILL_BLOCKED, kind_of, still_blocked
from dsh_plan.decision.questions import SCALES
from dsh_plan.errors import ArgumentError
from dsh_plan.text.wording import listed, nearest, quoted

_ABOUT_TWO = ("merge", "direction", STILL_BLOCKED)
_OTHER_WAY = {"a-first": "b-first", "b-first": "a-first"}
_OTHER_WORDS = {"yes": "y true 1", "no": "n false 0", "S": "s small", "M": "m", "L": "l large", "none": "neither"}
_SPELLINGS = {spelling: word for word, spellings in _OTHER_WORDS.items() for spelling in spellings.split()}


def acknowledgement(about: str, issues: tuple[int, ...], answer: str | None) -> str:
    if answer in _OTHER_WAY:
        first, second = issues if answer == "a-first" else issues[::-1]
        return f"Recorded that #{first} goes before #{second}."
    return f"Recorded {answer} as the answer to {about}." if answer else f"Took back your answer to {about}."


def read_topic(typed: str, numbers: Sequence[int]) -> tuple[str, tuple[int, ...]]:
    name = _plain(typed).replace("-", "_")
    if blocker := re.fullmatch(rf"{STILL_BLOCKED}_#?([1-9][0-9]{{0,14}})", name):
        name, numbers = STILL_BLOCKED, list(dict.fromkeys([*numbers, int(blocker[1])]))
    if name not in SCALES:
        close = nearest(name, SCALES)
        remedy = f'Did you mean "{close}"?' if close else f"Write {listed(list(SCALES), 'or')}."
        raise ArgumentError(f"{quoted(typed)} is not one of the planner's questions.", remedy)
    if len(numbers) != 1 + (name in _ABOUT_TWO):
        what, example = ("two issues", "12 7") if name in _ABOUT_TWO else ("one issue", "12")
        remedy = f"Write, for example, `dsh-plan feedback {name} {example} --answer {SCALES[name][1][0]}`."
        raise ArgumentError(f"{name} is about {what}.", remedy)
    return (still_blocked(numbers[1]), (numbers[0],)) if name == STILL_BLOCKED else (name, tuple(sorted(numbers)))


def read_answer(question: str, numbers: Sequence[int], typed: str) -> str:
    """For `direction`, `a` is the issue that the user named first. What is stored has the lower as `a`."""
    word, words = _plain(typed).replace("_", "-"), SCALES[kind_of(question)][1]
    spellings = _SPELLINGS | ({"medium": "M"} if question == "size" else {})
    if question == "direction":
        spellings |= {f"{mark}{n}": first for n, first in zip(numbers, words, strict=False) for mark in ("", "#")}
    if (word := spellings.get(word, word)) not in words:
        choices = [*map(str, numbers), "none"] if question == "direction" else words
        raise ArgumentError(f"{quoted(typed)} is no answer to {question}.", f"Write {listed(choices, 'or')}.")
    return _OTHER_WAY.get(word, word) if numbers[0] > numbers[-1] else word


def _plain(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().lower()
