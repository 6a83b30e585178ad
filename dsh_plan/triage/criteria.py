"""Reading and checking a criteria file."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from importlib.resources import files
from pathlib import Path

from dsh_plan.disk import read_file
from dsh_plan.model import Json
from dsh_plan.text.wording import listed, quoted
from dsh_plan.triage.given import InputError, choices, json_object, probability, shown
from dsh_plan.triage.rules import COUNTS, SCORED_STAGES, TIERS, Condition, Criteria, TierRule

BUNDLED = "criteria.json"

_START = "`dsh-plan triage --show-criteria` prints a file to start from."
_ID = r"[A-Za-z][\w-]{0,63}"
_CONDITION = re.compile(rf"\s*({_ID})\s*([<>]=?)\s*(\d+(?:\.\d*)?|\.\d+)\s*", re.ASCII)


def bundled_text() -> str:
    return (files(__package__) / BUNDLED).read_text("utf-8")


def load_criteria(path: Path | None = None) -> Criteria:
    """The bundled criteria, or those of a file that replaces them."""
    name, data = (str(path), read_file(path)) if path else (BUNDLED, bundled_text().encode())
    document = json_object(data, name, _START)
    try:
        return _criteria(name, document)
    except InputError as error:
        raise InputError(f"{name}: {error.cause}", error.remedy) from None


def _criteria(name: str, document: Json) -> Criteria:
    _fields(document, "the file", ("questions", "rules", "uncertain", "promote"), ("version", "description"))
    if document.get("version", 1) != 1:
        raise _wrong("version", document["version"], "This dsh-plan reads version 1.")
    if not isinstance(document["questions"], dict) or not document["questions"]:
        raise _wrong("questions", document["questions"], "Write an object with at least one question, by id.")
    questions = {key: _question(key, value) for key, value in document["questions"].items()}
    rules = tuple(_rule(f"rules[{at}]", rule, questions) for at, rule in enumerate(_items(document["rules"], "rules")))
    promote = _fields(document["promote"], "promote", (), TIERS[:-1])
    promotions = {tier: _limits(f"promote.{tier}", limits) for tier, limits in promote.items()}
    return Criteria(name, questions, rules, _doubt(document["uncertain"]), promotions)


def _question(key: str, value: object) -> Json:
    if not re.fullmatch(_ID, key, re.ASCII):
        raise InputError(f"{quoted(key)} cannot be a question's id.", "Use letters, digits and _.")
    where = f"questions.{key}"
    given = _fields(value, where, ("instructions", "criteria"), ("type",))
    if given.get("type", "noul") != "noul":
        raise _wrong(f"{where}.type", given["type"], 'Triage asks only "noul" questions.')
    sides = _fields(given["criteria"], f"{where}.criteria", ("true", "false"))
    return {
        "type": "noul",
        "instructions": _text(given["instructions"], f"{where}.instructions"),
        "criteria": {side: _text(sides[side], f"{where}.criteria.{side}") for side in ("true", "false")},
    }


def _rule(where: str, value: object, questions: Collection[str]) -> TierRule:
    given = _fields(value, where, ("tier",), ("all", "any", "stage"))
    if ("all" in given) == ("any" in given):
        raise InputError(f'{where} needs "all" or "any", and not both.', "List its conditions under one of them.")
    for key, allowed in (("tier", TIERS), ("stage", SCORED_STAGES)):
        if key in given and given[key] not in allowed:
            raise _wrong(f"{where}.{key}", given[key], f"Write {listed(allowed, 'or')}.")
    key = "all" if "all" in given else "any"
    items = enumerate(_items(given[key], f"{where}.{key}"))
    conditions = tuple(_condition(f"{where}.{key}[{at}]", item, questions) for at, item in items)
    return TierRule(given["tier"], conditions, key == "all", given.get("stage"))


def _condition(where: str, value: object, questions: Collection[str]) -> Condition:
    parts = _CONDITION.fullmatch(value.replace("≥", ">=").replace("≤", "<=")) if isinstance(value, str) else None
    if not parts or float(parts[3]) > 1:
        raise _wrong(where, value, 'Write a question, one of >= > <= <, and a number from 0 to 1: "ID >= 0.7".')
    if parts[1] not in questions:
        raise InputError(f"{where} names {quoted(parts[1])}, which is not a question.", choices(parts[1], questions))
    return Condition(parts[1], parts[2], float(parts[3]))


def _doubt(value: object) -> tuple[float, float]:
    given = _fields(value, "uncertain", ("above", "below"))
    low, high = probability(given["above"]), probability(given["below"])
    if low is None or high is None or low > high:
        raise _wrong("uncertain", value, 'Write two numbers from 0 to 1, with "above" no larger than "below".')
    return low, high


def _limits(where: str, value: object) -> dict[str, int]:
    given = _fields(value, where, (), tuple(COUNTS))
    for key, least in given.items():
        if type(least) not in (int, float) or least < 1 or least % 1:
            raise _wrong(f"{where}.{key}", least, "Write a whole number from 1.")
    return {key: int(given[key]) for key in COUNTS if key in given}


def _fields(value: object, where: str, required: Sequence[str], optional: Sequence[str] = ()) -> Json:
    allowed = [*required, *optional]
    if not isinstance(value, dict):
        raise _wrong(where, value, f"Write an object with the keys {listed(allowed)}.")
    for key in value:
        if key not in allowed:
            raise InputError(f"{where} has the unknown key {quoted(key)}.", choices(key, allowed))
    if missing := [quoted(key) for key in required if key not in value]:
        raise InputError(f"{where} lacks {listed(missing)}.", _START)
    return value


def _items(value: object, where: str) -> list[object]:
    if not isinstance(value, list) or not value:
        raise _wrong(where, value, "Write a list of at least one item.")
    return value


def _text(value: object, where: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _wrong(where, value, "Write a sentence in English.")
    return value


def _wrong(where: str, value: object, remedy: str) -> InputError:
    return InputError(f"{where} is {shown(value)}.", remedy)
