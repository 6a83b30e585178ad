"""A short cut for a block that stands just as the writer would put it, as most do."""

from __future__ import annotations

from dsh_plan.block.writer import render_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Json
from dsh_plan.schemas import schema

_MOST_DIGITS = 18


def as_written(text: str) -> Block | None:
    """The valid block whose canonical form is this text, from `<!--` to `-->`. None says nothing: read the text.

    What the writer makes of a block reads back as that block. So a rough guess at the values will do, since writing
    them again proves it.
    """
    rules, values = schema("block"), {}
    for line in text.split("\n")[1:-1]:
        key, _, typed = line.partition(": ")
        if (own := rules["properties"].get(key)) is None:
            return None
        is_list = "items" in own
        values[key] = (
            [_guess(item, own["items"]) for item in typed[1:-1].split(", ")] if is_list else _guess(typed, own)
        )
    if not all(map(values.__contains__, rules["required"])):
        return None
    block = Block.from_json(values)
    try:
        return block if render_block(block) == f"{text}\n" else None
    except BlockError:
        return None


def _guess(typed: str, rules: Json) -> int | str:
    if rules["type"] == "integer" and typed.isdecimal() and len(typed) <= _MOST_DIGITS:
        return int(typed)
    return typed[1:-1].replace("''", "'") if typed[:1] == "'" else typed
