"""Judge a block's values by the schema, and put each objection into words."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from dsh_plan.block.normal import normal_path
from dsh_plan.model import Json
from dsh_plan.schemas import schema, validator
from dsh_plan.text.globs import MAX_ALTERNATIVES, alternatives
from dsh_plan.text.wording import listed

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

# Not `bool`, or a remembered 1 would answer for `True`.
_SCALARS = frozenset((str, int))
# By the schema's keyword. `{limit}` is that keyword's value, and `{about}` the description beside it.
_COMPLAINTS = {
    "not": "{about}",
    "enum": "is not allowed; use {about}",
    "const": "is not known; write {limit}",
    "minItems": "is empty; give {about}",
    "minLength": "is empty; give {about}",
    "maxItems": "has {length} entries; {limit} is the most, so name folders or globs instead",
    "maxLength": "has {length} characters; shorten it to {limit}",
    "uniqueItems": "repeats an entry; give each once",
}


class Objection(NamedTuple):
    """What is wrong with a key's value, or with one item of it. `complaint` completes a sentence about that value."""

    key: str
    item: int | None
    complaint: str


def objections(values: Json) -> list[Objection]:
    """At most one objection to each value and item. Missing and unknown keys are not reported."""
    found: dict[tuple[str, int | None], Objection] = {}
    # "must be an integer" says less than any other complaint about the same value.
    for _, objection in sorted(_all_objections(values), key=lambda pair: pair[0] == "type"):
        found.setdefault((objection.key, objection.item), objection)
    for objection in _brace_objections(values):
        found.setdefault((objection.key, objection.item), objection)
    return list(found.values())


def is_path(path: str) -> bool:
    """Whether a block's `files` could hold this path."""
    return not objections({"files": [path]})


def _all_objections(values: Json) -> Iterator[tuple[str, Objection]]:
    """Each with the schema's keyword. Values and items are judged apart, since most recur from block to block."""
    for key, rules in schema("block")["properties"].items():
        if key not in values:
            continue
        value = values[key]
        items = value if isinstance(value, list) and "items" in rules else ()
        if items and _SCALARS.issuperset(map(type, items)) and len(set(items)) == len(items):
            verdict = _on_distinct_items(key, len(items))
        else:
            verdict = (_remembered if type(value) in _SCALARS else _judged)(key, False, value)
        for keyword, complaint in verdict:
            yield keyword, Objection(key, None, complaint)
        for index, item in enumerate(items):
            for keyword, complaint in (_remembered if type(item) in _SCALARS else _judged)(key, True, item):
                yield keyword, Objection(key, index, complaint)


def _judged(key: str, is_item: bool, value: Any) -> list[tuple[str, str]]:
    return [(str(error.validator), _complaint(error)) for error in _validator_of(key, is_item).iter_errors(value)]


_remembered = lru_cache(maxsize=2048)(_judged)


@lru_cache(maxsize=256)
def _on_distinct_items(key: str, length: int) -> list[tuple[str, str]]:
    """A list's own rules ask only how long it is and whether an item repeats, so one list stands for all such."""
    return _judged(key, False, list(range(length)))


@cache
def _validator_of(key: str, is_item: bool) -> Validator:
    """For the part of the schema about a key's items, or for the rest of that key's rules."""
    rules = dict(schema("block")["properties"][key])
    for_items = rules.pop("items", {})
    return validator("block").evolve(schema=for_items if is_item else rules)


def _complaint(error: ValidationError) -> str:
    rules = error.schema if isinstance(error.schema, dict) else {}
    about = rules.get("description") or listed([str(choice) for choice in rules.get("enum", ())], "or")
    length = len(error.instance) if isinstance(error.instance, str | list) else 0
    template = _COMPLAINTS.get(str(error.validator), "is not {about}")
    return template.format(about=about, limit=error.validator_value, length=length)


def _brace_objections(values: Json) -> Iterator[Objection]:
    """Braces can hide `..` or a leading slash from the schema, so it is shown each alternative."""
    paths = values.get("files", ())
    for index, path in enumerate(paths[: schema("block")["properties"]["files"]["maxItems"]]):
        if not isinstance(path, str) or "{" not in path:
            continue
        spelled = alternatives(path)
        if spelled is None:
            yield Objection("files", index, f"has over {MAX_ALTERNATIVES} brace alternatives; use * or a folder")
            continue
        distinct = list({normal_path(entry) or "." for entry in spelled})
        if complaints := [objection.complaint for _, objection in _all_objections({"files": distinct})]:
            yield Objection("files", index, min(complaints))
