"""The one reader of blocks: locate, split into entries, read the values, validate."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dsh_plan.block.locate import Located, locate
from dsh_plan.block.source import Piece
from dsh_plan.block.validate import Objection, objections
from dsh_plan.block.writer import render_block, render_entry
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Finding, Json
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import quoted

if TYPE_CHECKING:
    from dsh_plan.block.entries import Entry
    from dsh_plan.block.values import Value

_MOST_DIGITS = 18


class Typed:
    """A block as it was typed. `data` has the values, and the items of lists, that have no error.

    Their places are worked out when asked for, so a block that `is_as_written`, in canonical form, does not pay for
    importing what reads any spelling.
    """

    def __init__(self, located: Located, data: Json, is_as_written: bool = False) -> None:
        self.located, self.data, self.is_as_written = located, data, is_as_written

    @property
    def entries(self) -> dict[str, Entry]:
        return self._read[0]

    @property
    def values(self) -> dict[str, Value]:
        return self._read[1]

    @property
    def unreadable(self) -> list[Finding]:
        """What kept a line, a value or an item from being read."""
        return self._read[2]

    def valid(self, key: str) -> list[Any]:
        """A key's value, or each of its items. Those with an error are left out."""
        value = self.data.get(key, [])
        return value if isinstance(value, list) else [value]

    def place_of(self, key: str, item: object) -> Piece:
        """Where one of `valid(key)` stands."""
        value = self.values[key]
        return value.item_places[value.data.index(item)] if isinstance(value.data, list) else value.place

    @cached_property
    def _read(self) -> tuple[dict[str, Entry], dict[str, Value], list[Finding]]:
        from dsh_plan.block.entries import split_entries
        from dsh_plan.block.values import Value, read_value

        entries, errors = split_entries(self.located.lines or [], schema("block")["properties"])
        results = {name: read_value(entry) for name, entry in entries.items()}
        values = {name: result for name, result in results.items() if isinstance(result, Value)}
        errors += [result for result in results.values() if isinstance(result, Finding)]
        return entries, values, errors + [error for value in values.values() for error in value.errors]


@dataclass(frozen=True, slots=True)
class BlockReading:
    """A text has no block (`line` is None), a valid `block`, or `errors`."""

    block: Block | None = None
    errors: tuple[Finding, ...] = ()
    line: int | None = None
    typed: Typed | None = field(default=None, repr=False, compare=False)


def parse_block(text: str) -> Block | None:
    """The block in a Markdown text, or None if it has none. Raises `BlockError` if the block is invalid."""
    reading = read_block(text)
    if reading.errors:
        raise BlockError("\n".join(f"line {error.line}: {error.message}" for error in reading.errors))
    return reading.block


def read_block(text: str) -> BlockReading:
    """Read the block in a Markdown text, and report all its errors at once."""
    text = unix_lines(text)
    located = locate(text)
    if located is None:
        return BlockReading()
    marker, (start, end) = located.marker, located.span
    if marker.column == 1 and not located.findings and (block := _as_written(text[start:end])):
        return BlockReading(block, (), marker.line, Typed(located, block.to_json(), is_as_written=True))
    return read_located(located)


def read_located(located: Located) -> BlockReading:
    """Read a block in any spelling."""
    typed = Typed(located, {})
    errors = [] if located.lines is None else _judge_lines(typed)
    errors = sorted([*located.findings, *errors], key=lambda finding: (finding.line, finding.column))
    return BlockReading(None if errors else Block.from_json(typed.data), tuple(errors), located.marker.line, typed)


def _as_written(text: str) -> Block | None:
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


def _judge_lines(typed: Typed) -> list[Finding]:
    """The errors in a block's lines. The values that have none go into `typed.data`."""
    values = typed.values
    data: Json = {name: value.data for name, value in values.items() if value.data is not None}
    version, supported = data.get("v"), schema("block")["properties"]["v"]["const"]
    if isinstance(version, int) and version > supported:
        # The rest may be right for that version, so nothing is said of it.
        message = f'"v: {version}" is from a later version of dsh-plan; upgrade dsh-plan, or write "v: {supported}"'
        return [values["v"].place.error("unsupported-version", message)]
    found = objections(data)
    faulty = {(one.key, one.item) for one in found}
    for key, value in data.items():
        if (key, None) not in faulty:
            is_list = isinstance(value, list)
            typed.data[key] = [item for at, item in enumerate(value) if (key, at) not in faulty] if is_list else value
    return [*typed.unreadable, *_missing_keys(typed, data), *(_in_words(one, values[one.key]) for one in found)]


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
    from dsh_plan.block.scan import QUOTED_ITEM

    place = value.place if objection.item is None else value.item_places[objection.item]
    whole_list = objection.item is None and isinstance(value.data, list)
    typed = place.text[1:-1] if QUOTED_ITEM.fullmatch(place.text) else place.text
    subject = f'"{objection.key}"' if whole_list else f"{objection.key} {quoted(typed)}"
    is_a_name = objection.key == "dependsOn" and any(map(str.isalpha, typed)) and not {"#", ":"} & {*typed}
    hint = '; to wait for another draft, name it under "after" in the front matter' if is_a_name else ""
    return place.error("invalid-value", f"{subject} {objection.complaint}{hint}")
