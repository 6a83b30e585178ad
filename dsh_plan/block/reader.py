"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass

from dsh_plan.block.entries import split_entries
from dsh_plan.block.locate import locate
from dsh_plan.block.scan import QUOTED_ITEM
from dsh_plan.block.source import Piece
from dsh_plan.block.validate import objections
from dsh_plan.block.values import Value, read_value
from dsh_plan.block.writer import render_entry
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


def read_block(text: str) -> BlockReading:
    """Read the block in a Markdown text, and report all its errors at once."""
    located = locate(unix_lines(text))
    if located is None:
        return BlockReading()
    values, errors = ({}, []) if located.lines is None else _read_lines(located.marker, located.lines)
    errors = sorted([*located.findings, *errors], key=lambda finding: (finding.line, finding.column))
    return BlockReading(None if errors else Block.from_json(values), tuple(errors), located.marker.line)


def parse_block(text: str) -> Block | None:
    """The block in a Markdown text, or None if it has none. Raises `BlockError` if the block is invalid."""
    reading = read_block(text)
    if reading.errors:
        raise BlockError("\n".join(f"line {error.line}: {error.message}" for error in reading.errors))
    return reading.block


def _read_lines(marker: Piece, lines: list[Piece]) -> tuple[Json, list[Finding]]:
    properties = schema("block")["properties"]
    entries, errors = split_entries(lines, properties)
    results = {name: read_value(entry) for name, entry in entries.items()}
    values = {name: result for name, result in results.items() if isinstance(result, Value)}
    data = {name: value.data for name, value in values.items() if value.data is not None}

    version, known = data.get("v"), properties["v"]["const"]
    if isinstance(version, int) and version > known:
        # The rest may be right for that version, so nothing is said of it.
        message = f'"v: {version}" is from a later version of dsh-plan; upgrade dsh-plan, or write "v: {known}"'
        return {}, [values["v"].place.error("unsupported-version", message)]

    errors += [result for result in results.values() if isinstance(result, Finding)]
    errors += [slip for value in values.values() for slip in value.slips]
    for name in schema("block")["required"]:
        example = f'"{render_entry(name, properties[name]["examples"][0])}"'
        if name not in entries:
            errors.append(marker.error("missing-key", f'the block has no "{name}"; add a line such as {example}'))
        elif name in values and name not in data:
            errors.append(values[name].place.error("missing-key", f'"{name}" has no value; write it as in {example}'))
    for objection in objections(data):
        value = values[objection.key]
        place = value.place if objection.index is None else value.item_places[objection.index]
        whole_list = objection.index is None and isinstance(value.data, list)
        typed = place.text[1:-1] if QUOTED_ITEM.fullmatch(place.text) else place.text
        subject = f'"{objection.key}"' if whole_list else f"{objection.key} {quoted(typed)}"
        errors.append(place.error("invalid-value", f"{subject} {objection.complaint}"))
    return data, errors
