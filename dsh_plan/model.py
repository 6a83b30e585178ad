"""The few records that every layer needs. A hook loads these alone; those of a backlog are in `backlog.py`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

Json = dict[str, Any]
Severity = Literal["error", "warning"]

GITHUB_COM = "github.com"
# An issue's importance, from the highest.
LEVELS = ("critical", "high", "medium", "low")

# For the records that a replan makes for each issue. Only mypy holds them frozen: Python's own check makes setting
# each field several times slower, which is a fifth of a replan.
if TYPE_CHECKING:
    from typing_extensions import dataclass_transform

    _Record = TypeVar("_Record")

    @dataclass_transform(frozen_default=True, field_specifiers=(field,))
    def quick_record(cls: type[_Record]) -> type[_Record]: ...
else:
    quick_record = dataclass(slots=True, unsafe_hash=True)


@dataclass(frozen=True, slots=True)
class Repo:
    """A repo on a GitHub host, in lower case."""

    owner: str
    name: str
    host: str = GITHUB_COM

    @property
    def slug(self) -> str:
        return f"{self.owner}/{self.name}"

    def __str__(self) -> str:
        return self.slug if self.host == GITHUB_COM else f"{self.host}/{self.slug}"


class Ref(NamedTuple):
    """An issue or pull request. `repo` is `owner/name` in lower case, or empty for the repo being planned."""

    number: int
    repo: str = ""

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @classmethod
    def parse(cls, text: str) -> Ref:
        """The inverse of `str`."""
        repo, _, number = text.rpartition("#")
        return cls(int(number), repo)

    def to_json(self) -> Json:
        return {"issue": self.number, "repo": self.repo} if self.repo else {"issue": self.number}


@quick_record
class Block:
    """The values of a valid block. `schema/dsh-plan.schema.json` says what is valid."""

    areas: tuple[str, ...]
    size: str
    _: KW_ONLY
    files: tuple[str, ...] = ()
    depends_on: tuple[int, ...] = ()
    acceptance: str | None = None
    v: int = 1

    def to_json(self) -> Json:
        optional = {"files": list(self.files), "dependsOn": list(self.depends_on), "acceptance": self.acceptance}
        required = {"v": self.v, "areas": list(self.areas), "size": self.size}
        return required | {key: value for key, value in optional.items() if value}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Block:
        return cls(
            tuple(values["areas"]),
            values["size"],
            files=tuple(values.get("files", ())),
            depends_on=tuple(values.get("dependsOn", ())),
            acceptance=values.get("acceptance"),
            v=values["v"],
        )


@dataclass(frozen=True, slots=True)
class Finding:
    """Something wrong at a place in a text. Lines and columns count from 1; `length` is what to underline."""

    line: int
    column: int
    rule: str
    message: str
    severity: Severity = "error"
    length: int = 1

    def to_json(self) -> Json:
        return {
            "line": self.line,
            "column": self.column,
            "severity": self.severity,
            "rule": self.rule,
            "message": self.message,
        }
