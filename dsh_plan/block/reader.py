"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass, field

from dsh_plan.block.locate import Located, locate
from dsh_plan.block.typed import Typed
from dsh_plan.block.writer import render_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Finding, Json
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import unix_lines

_MOST_DIGITS = 18


@dataclass(frozen=True, slots=True)
class BlockReading:
    """A text has no block (`line` is None), a valid `block`, or `errors`."""

    block: Block | None = None
    errors: tuple[Finding, ...] = ()
    line: int | None = None
    typed: Typed | None = field(default=None, repr=False, compare=False)


def read_block(text: str) -> BlockReading:
    """Read the block in a Markdown text, and report all its errors at once."""
    text = unix_lines(text)
    located = locate(text)
    if located is None:
        return BlockReading()
    marker, (start, end) = located.marker, located.span
    if marker.column == 1 and not located.findings and (block := as_written(text[start:end])):
        return BlockReading(block, (), marker.line, Typed(located, block.to_json(), is_as_written=True))
    return read_located(located)


def read_located(located: Located) -> BlockReading:
    """Read a block in any spelling. A canonical one does not pay for importing what that takes."""
    from dsh_plan.block.faults import judge_lines

    typed = Typed(located, {})
    errors = [] if located.lines is None else judge_lines(typed)
    errors = sorted([*located.findings, *errors], key=lambda finding: (finding.line, finding.column))
    return BlockReading(None if errors else Block.from_json(typed.data), tuple(errors), located.marker.line, typed)


def parse_block(text: str) -> Block | None:
    """The block in a Markdown text, or None if it has none. Raises `BlockError` if the block is invalid."""
    reading = read_block(text)
    if reading.errors:
        raise BlockError("\n".join(f"line {error.line}: {error.message}" for error in reading.errors))
    return reading.block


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
