"""What one check found."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Literal

from dsh_plan.errors import DshPlanError
from dsh_plan.model import Json


@dataclass(frozen=True, slots=True)
class Verdict:
    """An `error` stops some command from working. A `note` is something optional that is off, or went unchecked."""

    check: str
    status: Literal["ok", "note", "warning", "error"]
    message: str
    remedy: str = ""

    @classmethod
    def of(cls, check: str, error: DshPlanError) -> Verdict:
        return cls(check, "error", error.cause, error.remedy)

    def to_json(self) -> Json:
        return asdict(self)
