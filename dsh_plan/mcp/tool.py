"""What a tool is, apart from the protocol."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass

from dsh_plan.mcp.place import PLACE_ARGUMENTS, Place
from dsh_plan.model import Json

ISSUE: Json = {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "string", "minLength": 1}]}


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """`arguments` has a JSON Schema for each. `run` checks those in `self_checked` itself."""

    name: str
    title: str
    description: str
    arguments: Json
    required: Collection[str] = ()
    self_checked: Collection[str] = ()
    read_only: bool
    asks_github: bool
    run: Callable[[Place, Json], Json]

    @property
    def schema(self) -> Json:
        rules = {"type": "object", "properties": self.arguments | PLACE_ARGUMENTS, "additionalProperties": False}
        return rules | ({"required": list(self.required)} if self.required else {})
