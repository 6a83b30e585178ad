"""Check a call's arguments, and name the one that is at fault."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager

from jsonschema import Draft202012Validator

from dsh_plan.errors import ArgumentError, RefusalError
from dsh_plan.mcp.rows import one_line
from dsh_plan.mcp.tool import Tool
from dsh_plan.model import Json
from dsh_plan.text.wording import listed, nearest, quoted

_TYPES = {"string": "a string", "boolean": "true or false", "integer": "a whole number", "array": "a list"}


def checked(tool: Tool, given: Json) -> Json:
    """Some models send null for whatever they leave out, and 12.0 for 12."""
    properties = tool.schema["properties"]
    arguments = {name: _whole(value) for name, value in given.items() if value is not None}
    faults = [_unknown(name, properties) for name in arguments if name not in properties]
    for name, rules in properties.items():
        if name not in arguments:
            faults += [f"{name} is missing; give {_wanted(rules)}."] if name in tool.required else []
        elif name not in tool.self_checked and not Draft202012Validator(rules).is_valid(arguments[name]):
            faults.append(f"{name} must be {_wanted(rules)}, not {shown(arguments[name])}.")
    if faults:
        raise ArgumentError("\n".join(faults))
    return arguments


@contextmanager
def about(subject: str) -> Iterator[None]:
    """The workspace knows no argument by name, so its refusals are given the name here."""
    try:
        yield
    except (ArgumentError, RefusalError) as error:
        cause, remedy = error.parts
        raise RefusalError((f"{subject}: ", *((cause,) if isinstance(cause, str) else cause)), remedy) from None


def shown(value: object) -> str:
    return one_line(json.dumps(value, ensure_ascii=False), 80)


def _whole(value: object) -> object:
    if isinstance(value, list):
        return [_whole(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _unknown(name: str, properties: Json) -> str:
    guess = nearest(name, properties)
    remedy = f'did you mean "{guess}"?' if guess else f"use {listed(list(properties), 'or')}."
    return f"{quoted(name)} is not an argument of this tool; {remedy}"


def _wanted(rules: Json) -> str:
    if "enum" in rules:
        return listed([quoted(choice) for choice in rules["enum"]], "or")
    if "anyOf" in rules:
        return "an issue's number or URL"
    if "maximum" in rules:
        return f"a whole number from {rules['minimum']} to {rules['maximum']}"
    most = f" of at most {rules['maxItems']}" if "maxItems" in rules else ""
    return _TYPES[rules["type"]] + (f"{most}, each {_wanted(rules['items'])}" if "items" in rules else "")
