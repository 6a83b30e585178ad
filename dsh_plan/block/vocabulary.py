"""A repo's vocabulary of areas. The linter, `draft`, `suggest`, `areas` and the MCP server all take it from here."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dsh_plan.block.normal import normal_area
from dsh_plan.model import Json

# An area is one word, but YAML takes `[cart search]`, or a list with full-width commas, for one item.
_WORD = re.compile(r"[^\s,，、､]+")


class Area(NamedTuple):
    """A word of the vocabulary, and how many open issues have it in their block. A dataclass would slow the hooks."""

    area: str
    count: int  # type: ignore[assignment]
    configured: bool

    def to_json(self) -> Json:
        return self._asdict()


def vocabulary(setting: Iterable[str], counts: Mapping[str, int]) -> list[Area]:
    """The words of the `areas` setting and the areas of the stored issues, commonest first."""
    configured = {normal_area(word) for item in setting for word in _WORD.findall(item)}
    areas = (Area(word, counts.get(word, 0), word in configured) for word in configured | counts.keys())
    return sorted(areas, key=lambda one: (-one.count, one.area))
