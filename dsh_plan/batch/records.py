"""What the stages of a batch hand to each other."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field

from dsh_plan.errors import DshPlanError
from dsh_plan.model import Block, Json

STDIN = "-"


class BatchError(DshPlanError):
    """Requirements cannot be planned, or plans cannot be executed."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Module:
    """One piece of the source. `key` comes from its heading, and `needs` are indexes among the source's modules.

    `slug` and `kind` are set only where a modules file gives them. `priority` is a label.
    """

    title: str
    key: str
    text: str
    block: Block
    files: tuple[str, ...]
    needs: tuple[int, ...]
    excerpt_hash: str
    body_hash: str
    slug: str = ""
    kind: str = ""
    priority: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Relations:
    """A module's place in the graph. `shared_files` has the owner of each path that another module names too."""

    layer: int | None = None
    kind: str | None = None
    depends_on: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    parallelizable_with: tuple[str, ...] = ()
    shared_change_owner: str | None = None
    shared_files: dict[str, str] = field(default_factory=dict)

    def to_json(self) -> Json:
        return asdict(self)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
