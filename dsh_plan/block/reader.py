"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass, field

from dsh_plan.block.locate import Located, locate
from dsh_plan.block.typed import Typed
from dsh_plan.block.written import as_written
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Finding
from dsh_plan.text.markdown import unix_lines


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
