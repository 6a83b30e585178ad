"""The user's answer to a question that a decision model got wrong, or right."""

from __future__ import annotations

import re
import time
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from dsh_plan.backlog import Correction, Overrides
from dsh_plan.errors import ArgumentError, RefusalError
from dsh_plan.planner.verdicts import SCALES, STILL_BLOCKED, kind_of, still_blocked
from dsh_plan.text.wording import listed, nearest, quoted
from dsh_plan.times import to_iso
from dsh_plan.workspace.changing import Outcome, change, hashes, require_open, stored_places
from dsh_plan.workspace.refresh import Upkeep

_ABOUT_TWO = ("merge", "direction", STILL_BLOCKED)
_OTHER_WAY = {"a-first": "b-first", "b-first": "a-first"}
_OTHER_WORDS = {"yes": "y true 1", "no": "n false 0", "S": "s small", "M": "m", "L": "l large", "none": "neither"}
_SPELLINGS = {spelling: word for word, spellings in _OTHER_WORDS.items() for spelling in spellings.split()}


def correct(upkeep: Upkeep, typed: str, numbers: Sequence[int], value: str | None) -> Outcome:
    """With no `value`, the correction is taken back."""
    question, issues = _topic(typed, numbers)
    answer = None if value is None else _answer(question, numbers, value)
    about, before = f"{question} for {hashes(issues)}", stored_places(upkeep)
    if answer:
        require_open(upkeep, issues, before)

    def edit(old: Overrides) -> Overrides:
        others = tuple(one for one in old.corrections if (one.question, one.issues) != (question, issues))
        if answer is None:
            if others == old.corrections:
                raise RefusalError(f"You have given no answer to {about}.", f"`dsh-plan why {issues[0]}` shows all.")
            return replace(old, corrections=others)
        earlier = [one.recorded for one in old.corrections if one not in others]
        cached = [one.answer for one in upkeep.judgments() if (one.question, one.issues) == (question, issues)]
        if not (recorded := cached + earlier):
            remedy = f"`dsh-plan why {issues[0]}` shows the judgments that there are."
            raise RefusalError(f"No decision model has answered {about}.", remedy)
        return replace(
            old, corrections=(*others, Correction(question, issues, answer, recorded[0], to_iso(time.time())))
        )

    if answer in _OTHER_WAY:
        first, second = issues if answer == "a-first" else issues[::-1]
        done = f"Recorded that #{first} goes before #{second}."
    else:
        done = f"Recorded {answer} as the answer to {about}." if answer else f"Took back your answer to {about}."
    return change(upkeep, before, issues, edit, done)


def _topic(typed: str, numbers: Sequence[int]) -> tuple[str, tuple[int, ...]]:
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


def _answer(question: str, numbers: Sequence[int], typed: str) -> str:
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
