"""The JSON Schemas that ship with the package."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_plan.model import Json

if TYPE_CHECKING:
    from jsonschema import Draft202012Validator

FILES = {
    "block": "dsh-plan.schema.json",
    "plan": "plan.schema.json",
    "config": "config.schema.json",
    "modules": "modules.schema.json",
}


def schema_text(name: str = "block") -> str:
    """One of the schemas in `FILES`, as it is written."""
    package = Path(__file__).parent
    # A wheel carries the folder inside the package; a checkout has it beside the package.
    folder = package / "_schema" if (package / "_schema").is_dir() else package.parent / "schema"
    return (folder / FILES[name]).read_text("utf-8")


@cache
def schema(name: str) -> Json:
    loaded: Json = json.loads(schema_text(name))
    return loaded


@cache
def validator(name: str) -> Draft202012Validator:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema(name))


def defaults(rules: Json) -> Json:
    """The `default` of each property of an object's schema, at any depth."""
    values: Json = {}
    for name, inner in rules.get("properties", {}).items():
        if "default" in inner:
            values[name] = inner["default"]
        elif nested := defaults(inner):
            values[name] = nested
    return values


def property_rules(rules: Json, name: str) -> Json | None:
    """The schema of one property of an object, or None if the object allows no such property."""
    inner = rules.get("properties", {}).get(name, rules.get("additionalProperties"))
    return inner if isinstance(inner, dict) else None


def types_of(rules: Json) -> set[str]:
    types = rules.get("type", ())
    return {types} if isinstance(types, str) else set(types)
