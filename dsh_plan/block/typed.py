"""A block as it was typed: its values, and where each stands."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from dsh_plan.block.locate import Located
from dsh_plan.block.source import Piece
from dsh_plan.model import Finding, Json
from dsh_plan.schemas import schema

if TYPE_CHECKING:
    from dsh_plan.block.entries import Entry
    from dsh_plan.block.values import Value


class Typed:
    """`data` has the values, and the items of lists, that have no error. Their places are worked out when asked for.

    With `is_as_written`, the block is known to be in canonical form.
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
    def misspellings(self) -> list[Finding]:
        """What kept a line, a value or an item from being read."""
        return self._read[2]

    def sound(self, key: str) -> list[Any]:
        """A key's value, or each of its items. Those with an error are left out."""
        value = self.data.get(key, [])
        return value if isinstance(value, list) else [value]

    def place_of(self, key: str, item: object) -> Piece:
        """Where one of `sound(key)` stands."""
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
        return entries, values, errors + [slip for value in values.values() for slip in value.slips]
