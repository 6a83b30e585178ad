"""The errors in the lines of a block, in words."""

from __future__ import annotations

from dsh_plan.block.scan import QUOTED_ITEM
from dsh_plan.block.typed import Typed
from dsh_plan.block.validate import Objection, objections
from dsh_plan.block.values import Value
from dsh_plan.block.writer import render_entry
from dsh_plan.model import Finding, Json
from dsh_plan.schemas import schema
from dsh_plan.text.wording import quoted


def judge_lines(typed: Typed) -> list[Finding]:
    """The errors in a block's lines. The values that have none go into `typed.data`."""
    values = typed.values
    data: Json = {name: value.data for name, value in values.items() if value.data is not None}
    version, known = data.get("v"), schema("block")["properties"]["v"]["const"]
    if isinstance(version, int) and version > known:
        # The rest may be right for that version, so nothing is said of it.
        message = f'"v: {version}" is from a later version of dsh-plan; upgrade dsh-plan, or write "v: {known}"'
        return [values["v"].place.error("unsupported-version", message)]
    found = objections(data)
    faulty = {(one.key, one.item) for one in found}
    for key, value in data.items():
        if (key, None) not in faulty:
            is_list = isinstance(value, list)
            typed.data[key] = [item for at, item in enumerate(value) if (key, at) not in faulty] if is_list else value
    return [*typed.misspellings, *_missing_keys(typed, data), *(_in_words(one, values[one.key]) for one in found)]


def _missing_keys(typed: Typed, data: Json) -> list[Finding]:
    errors, marker, properties = [], typed.located.marker, schema("block")["properties"]
    for name in (name for name in schema("block")["required"] if name not in data):
        example = f'"{render_entry(name, properties[name]["examples"][0])}"'
        if name not in typed.entries:
            errors.append(marker.error("missing-key", f'the block has no "{name}"; add a line such as {example}'))
        elif value := typed.values.get(name):
            errors.append(value.place.error("missing-key", f'"{name}" has no value; write it as in {example}'))
    return errors


def _in_words(objection: Objection, value: Value) -> Finding:
    place = value.place if objection.item is None else value.item_places[objection.item]
    whole_list = objection.item is None and isinstance(value.data, list)
    typed = place.text[1:-1] if QUOTED_ITEM.fullmatch(place.text) else place.text
    subject = f'"{objection.key}"' if whole_list else f"{objection.key} {quoted(typed)}"
    return place.error("invalid-value", f"{subject} {objection.complaint}")
