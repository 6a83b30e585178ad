"""Write a block in canonical form, which is also valid YAML with the same values."""

from __future__ import annotations

import re

from dsh_plan.block.locate import MAX_BLOCK_BYTES
from dsh_plan.block.normal import normal_area, normal_path
from dsh_plan.block.validate import objections
from dsh_plan.errors import BlockError
from dsh_plan.model import Block
from dsh_plan.text.wording import quoted

_PLAIN_ITEM = re.compile(r"(?:[^\W\d]|\.[^\W\d])[\w./*+@-]*")
_PLAIN_LINE = re.compile(r"[^\W\d](?:(?!: | #|\t).)*(?<![\s:])")
_YAML_WORD = re.compile(r"y|n|yes|no|on|off|true|false|null|\.inf|\.nan", re.IGNORECASE)
_FULL_WIDTH_DIGIT = re.compile("[０-９]")


def render_block(block: Block) -> str:
    """The block as text, with a final line end. Raises `BlockError` if the linter would not accept it."""
    values = block.to_json()
    values["areas"] = list(dict.fromkeys(map(normal_area, block.areas)))
    if block.files:
        values["files"] = list(dict.fromkeys(map(normal_path, block.files)))
    for objection in objections(values):
        value = values[objection.key] if objection.item is None else values[objection.key][objection.item]
        raise BlockError(f"{objection.key} {quoted(str(value))} {objection.complaint}")
    lines = "".join(f"\n{render_entry(name, value)}" for name, value in values.items()) + "\n"
    if len(lines.encode("utf-8", "replace")) > MAX_BLOCK_BYTES:
        raise BlockError("The block is over 16 KiB.", "Name folders or globs instead of single files.")
    return f"<!-- dsh-plan{lines}-->\n"


def render_entry(name: str, value: object) -> str:
    if isinstance(value, list):
        return f"{name}: [{', '.join(map(render_item, value))}]"
    return f"{name}: {_scalar(value, _PLAIN_LINE)}"


def render_item(item: object) -> str:
    return _scalar(item, _PLAIN_ITEM)


def _scalar(value: object, plain: re.Pattern[str]) -> str:
    if not isinstance(value, str):
        return str(value)
    if plain.fullmatch(value) and not _YAML_WORD.fullmatch(value) and not _FULL_WIDTH_DIGIT.search(value):
        return value
    return "'" + value.replace("'", "''") + "'"
