"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass, field

from dsh_plan.block.locate import Located, locate
from dsh_plan.block.scan import QUOTED_ITEM
from dsh_plan.block.typed import Typed
from dsh_plan.block.validate import Objection, objections
from dsh_plan.block.values import Value
from dsh_plan.block.writer import render_entry
from dsh_plan.block.written import as_written
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Finding, Json
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import quoted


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
    """Read a block in any spelling."""
    typed = Typed(located, {})
    errors = [] if located.lines is None else _judge(typed)
    errors = sorted([*located.findings, *errors], key=lambda finding: (finding.line, finding.column))
    return BlockReading(None if errors else Block.from_json(typed.data), tuple(errors), located.marker.line, typed)


def parse_block(text: str) -> Block | None:
    """The block in a Markdown text, or None if it has none. Raises `BlockError` if the block is invalid."""
    reading = read_block(text)
    if reading.errors:
        raise BlockError("\n".join(f"line {error.line}: {error.message}" for error in reading.errors))
    return reading.block


def _judge(typed: Typed) -> list[Finding]:
    """The errors in a block's lines. The values that have none go into `typed.data`."""
    values = typed.values
    data: Json = {name: value.data for name, value in values.items() if value.data is not None}
    version, known = data.get("v"), schema("block")["properties"]["v"]["const"]
    if isinstance(version, int) and version > known:
        # The rest may be right for that version, so nothing is said of it.
        message = f'"v: {version}" is from a later version of dsh-plan; upgrade dsh-plan, or write "v: {known}"'
        return [values["v"].place.error("unsupported-version", message)]
    found = objections(data)
    faulty = {(one.key, one.index) for one in found}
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
    place = value.place if objection.index is None else value.item_places[objection.index]
    whole_list = objection.index is None and isinstance(value.data, list)
    typed = place.text[1:-1] if QUOTED_ITEM.fullmatch(place.text) else place.text
    subject = f'"{objection.key}"' if whole_list else f"{objection.key} {quoted(typed)}"
    return place.error("invalid-value", f"{subject} {objection.complaint}")
