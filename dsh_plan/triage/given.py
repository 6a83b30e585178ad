"""The JSON files that a user hands over."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Collection, Iterator
from typing import Any

from dsh_plan.disk import decode
from dsh_plan.errors import DshPlanError
from dsh_plan.model import Json
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import listed, nearest, quoted

# An agent tends to put a code fence round its JSON.
_SPACE = re.compile(r"(?:\s|^```\w*$)*", re.MULTILINE)


class InputError(DshPlanError):
    """A criteria, scores or cases file is invalid."""


def json_values(data: bytes, name: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in a file, with the line that it starts on."""
    try:
        text = unix_lines(decode(data))
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text.", "Save it as UTF-8.") from None
    decoder, position, counted, line = json.JSONDecoder(object_pairs_hook=_without_repeats), 0, 0, 1
    while (space := _SPACE.match(text, position)) and (start := space.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cause = f"{name}:{error.lineno}:{error.colno}: this is not JSON ({error.msg.removesuffix(' at')})."
            raise InputError(cause, "Use double quotes, no comments, and no comma after the last item.") from None
        except KeyError as error:
            raise InputError(f"{name}:{line}: {quoted(error.args[0])} is given twice.", "Keep one.") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name}:{line}: a value is too long or too deeply nested.", "Fix it.") from None
        yield line, value


def json_object(data: bytes, name: str, remedy: str) -> Json:
    values = [value for _, value in json_values(data, name)]
    if len(values) != 1 or not isinstance(values[0], dict):
        raise InputError(f"{name} is not one JSON object." if values else f"{name} is empty.", remedy)
    return values[0]


def finite(value: object) -> float | None:
    """A number, even if it is in quotes."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (OverflowError, ValueError):
        return None


def probability(value: object) -> float | None:
    number = finite(value)
    return number if number is not None and 0 <= number <= 1 else None


def shown(value: object) -> str:
    return quoted(value, 60) if isinstance(value, str) else quoted(json.dumps(value), 60)[1:-1]


def choices(word: str, allowed: Collection[str]) -> str:
    """The remedy for a word that is not among those allowed."""
    close = nearest(word, allowed)
    return f'Did you mean "{close}"?' if close else f"Write {listed(list(allowed), 'or')}."


def read_scores(data: bytes, name: str, questions: Collection[str]) -> dict[str, float]:
    remedy = f"Give a number from 0 to 1 for each of {listed(list(questions))}."
    given = json_object(data, name, remedy)
    # A record of an earlier triage, with its scores edited, will do.
    if "scores" not in questions and isinstance(given.get("scores"), dict):
        given = given["scores"]
    scores = {}
    for question, value in given.items():
        if question not in questions:
            raise InputError(f"{name}: {quoted(question)} is not a question.", choices(question, questions))
        if (score := probability(value)) is None:
            raise InputError(f"{name}: {question} is {shown(value)}.", "Write a number from 0 to 1.")
        scores[question] = score
    if missing := [question for question in questions if question not in scores]:
        raise InputError(f"{name} has no score for {listed(missing)}.", "Give each a number from 0 to 1.")
    return {question: scores[question] for question in questions}


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if found.setdefault(key, value) is not value and found[key] != value:
            raise KeyError(key)
    return found
