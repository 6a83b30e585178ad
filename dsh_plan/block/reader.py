"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from dsh_plan.block.entries import Entry, split_entries
from dsh_plan.block.locate import Located, locate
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
class Typed:
    """A block as it was typed. `faulty` has the key and index of each item, or None for a value, with an error."""

    located: Located
    entries: dict[str, Entry] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)
    faulty: frozenset[tuple[str, int | None]] = frozenset()

    def sound(self, key: str) -> list[tuple[Any, Piece]]:
        """A key's value, or each of its items, with its place. Those with an error are left out."""
        value = self.values.get(key)
        if value is None or value.data is None or (key, None) in self.faulty:
            return []
        if not isinstance(value.data, list):
            return [(value.data, value.place)]
        if not self.faulty:
            return list(zip(value.data, value.item_places, strict=True))
        items = enumerate(zip(value.data, value.item_places, strict=True))
        return [item for index, item in items if (key, index) not in self.faulty]


@dataclass(frozen=True, slots=True)
class BlockReading:
    """A text has no block (`line` is None), a valid `block`, or `errors`."""

    block: Block | None = None
    errors: tuple[Finding, ...] = ()
    line: int | None = None
    typed: Typed | None = field(default=None, repr=False, compare=False)


def read_block(text: str) -> BlockReading:
    """Read the block in a Markdown text, and report all its errors at once."""
    located = locate(unix_lines(text))
    if located is None:
        return BlockReading()
    typed, errors = (Typed(located), []) if located.lines is None else _read_lines(located, located.lines)
    errors = sorted([*located.findings, *errors], key=lambda finding: (finding.line, finding.column))
    block = None if errors else Block.from_json(_data(typed.values))
    return BlockReading(block, tuple(errors), located.marker.line, typed)


def parse_block(text: str) -> Block | None:
    """The block in a Markdown text, or None if it has none. Raises `BlockError` if the block is invalid."""
    reading = read_block(text)
    if reading.errors:
        raise BlockError("\n".join(f"line {error.line}: {error.message}" for error in reading.errors))
    return reading.block


def _data(values: dict[str, Value]) -> Json:
    return {name: value.data for name, value in values.items() if value.data is not None}


def _read_lines(located: Located, lines: list[Piece]) -> tuple[Typed, list[Finding]]:
    marker, properties = located.marker, schema("block")["properties"]
    entries, errors = split_entries(lines, properties)
    results = {name: read_value(entry) for name, entry in entries.items()}
    values = {name: result for name, result in results.items() if isinstance(result, Value)}
    data = _data(values)

    version, known = data.get("v"), properties["v"]["const"]
    if isinstance(version, int) and version > known:
        # The rest may be right for that version, so nothing is said of it.
        message = f'"v: {version}" is from a later version of dsh-plan; upgrade dsh-plan, or write "v: {known}"'
        return Typed(located), [values["v"].place.error("unsupported-version", message)]

    errors += [result for result in results.values() if isinstance(result, Finding)]
    errors += [slip for value in values.values() for slip in value.slips]
    for name in (name for name in schema("block")["required"] if name not in data):
        example = f'"{render_entry(name, properties[name]["examples"][0])}"'
        if name not in entries:
            errors.append(marker.error("missing-key", f'the block has no "{name}"; add a line such as {example}'))
        elif name in values:
            errors.append(values[name].place.error("missing-key", f'"{name}" has no value; write it as in {example}'))
    found = objections(data)
    for objection in found:
        value = values[objection.key]
        place = value.place if objection.index is None else value.item_places[objection.index]
        whole_list = objection.index is None and isinstance(value.data, list)
        typed = place.text[1:-1] if QUOTED_ITEM.fullmatch(place.text) else place.text
        subject = f'"{objection.key}"' if whole_list else f"{objection.key} {quoted(typed)}"
        errors.append(place.error("invalid-value", f"{subject} {objection.complaint}"))
    return Typed(located, entries, values, frozenset((one.key, one.index) for one in found)), errors
