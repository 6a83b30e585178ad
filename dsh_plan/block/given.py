"""Make a block from values that were given apart: as flags, as answers or as JSON."""

from __future__ import annotations

import re
from collections.abc import Mapping

from dsh_plan.block.normal import normal_value
from dsh_plan.block.validate import objections
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Json
from dsh_plan.schemas import schema
from dsh_plan.text.wording import listed, nearest, quoted

_SURROGATE = re.compile("[\ud800-\udfff]")
# A path may hold a comma or a space, so each is given alone.
_SEPARATORS = {"areas": re.compile("[,，、]"), "dependsOn": re.compile(r"[,，、\s]")}


def block_from(values: Mapping[str, object]) -> Block:
    """Raises `BlockError`, with a line for each field that is wrong. `v` may be left out."""
    properties = schema("block")["properties"]
    data: Json = {"v": properties["v"]["const"]}
    faults = [_unknown_key(str(key), properties) for key in values if key not in properties]
    for key in properties:
        try:
            if (value := checked_value(key, values.get(key))) is not None:
                data[key] = value
            elif key not in data and key in schema("block")["required"]:
                faults.append(f"{key} is missing; give {properties[key]['description']}")
        except BlockError as error:
            faults.append(str(error))
    if faults:
        raise BlockError("\n".join(faults))
    return Block.from_json(data)


def checked_value(key: str, given: object) -> object:
    """One key's value as the reader would spell it, or None if it is empty. Raises `BlockError` if it is wrong."""
    rules = schema("block")["properties"][key]
    value = _list(key, given, rules["items"]) if rules["type"] == "array" else _scalar(key, given, rules)
    if value in (None, "", []):
        return None
    faults = []
    for objection in objections({key: value}):
        wrong = value[objection.item] if isinstance(value, list) and objection.item is not None else value
        subject = key if isinstance(value, list) and objection.item is None else f"{key} {quoted(str(wrong))}"
        faults.append(f"{subject} {objection.complaint}")
    if faults:
        raise BlockError("\n".join(faults))
    return value


def _list(key: str, given: object, rules: Json) -> list[object]:
    items: dict[str, object] = {}
    for item in given if isinstance(given, list | tuple) else [given]:
        for part in _SEPARATORS[key].split(item) if isinstance(item, str) and key in _SEPARATORS else [item]:
            if (value := _scalar(key, part, rules)) not in (None, ""):
                items[repr(value)] = value
    return list(items.values())


def _scalar(key: str, given: object, rules: Json) -> object:
    if isinstance(given, float) and given.is_integer():
        return int(given)
    if not isinstance(given, str):
        return given
    if _SURROGATE.search(given):
        raise BlockError(f"{key} {quoted(given)} is not valid text; give it in UTF-8")
    return normal_value(key, rules, given.strip())


def _unknown_key(key: str, properties: Json) -> str:
    guess = nearest(key, properties)
    remedy = f'did you mean "{guess}"?' if guess else f"use one of {listed(list(properties), 'or')}"
    return f"unknown key {quoted(key)}; {remedy}"
