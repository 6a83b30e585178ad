"""Judge a block's values by the schema, and put each objection into words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dsh_plan.block.values import normal_path
from dsh_plan.model import Json
from dsh_plan.schemas import schema, validator
from dsh_plan.text.globs import MAX_ALTERNATIVES, alternatives
from dsh_plan.text.wording import listed

if TYPE_CHECKING:
    from jsonschema import ValidationError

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


@dataclass(frozen=True, slots=True)
class Objection:
    """What is wrong with a key's value, or with one item of it. `complaint` completes a sentence about that value."""

    key: str
    index: int | None
    complaint: str


def objections(values: Json) -> list[Objection]:
    """At most one objection to each value and item. Missing and unknown keys are not reported."""
    found: dict[tuple[str, int | None], Objection] = {}
    errors = [error for error in validator("block").iter_errors(values) if error.path]
    # "must be an integer" says less than any other complaint about the same value.
    for error in sorted(errors, key=lambda error: error.validator == "type"):
        key, index = str(error.path[0]), int(error.path[1]) if len(error.path) > 1 else None
        found.setdefault((key, index), Objection(key, index, _complaint(error)))
    for objection in _brace_objections(values):
        found.setdefault((objection.key, objection.index), objection)
    return list(found.values())


def is_path(path: str) -> bool:
    """Whether a block's `files` could hold this path."""
    return not objections({"files": [path]})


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
        errors = [error for error in validator("block").iter_errors({"files": distinct}) if error.path]
        if errors:
            yield Objection("files", index, min(map(_complaint, errors)))
