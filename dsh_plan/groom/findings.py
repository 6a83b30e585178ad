"""What `groom` finds, and the gh command that settles each finding."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from dsh_plan.backlog import Ruling
from dsh_plan.drafts.shell import word
from dsh_plan.errors import Action, RefusalError
from dsh_plan.model import Json, Repo
from dsh_plan.plan.records import PlanWarning
from dsh_plan.text.wording import listed

# Surest first, each with its heading.
KINDS = {
    "probably-done": "Probably done",
    "duplicate": "Duplicates",
    "obsolete": "About files that are gone",
    "unblocked": "No longer blocked",
    "idle-assignee": "Assigned, but idle",
    "stale": "Stale",
}
_PLAIN = re.compile(r"[A-Za-z0-9_./:-]+")


class Lead(NamedTuple):
    """One reason to act on an issue. `basis` changes when the evidence does, and not when its wording does.

    `action` is a subcommand of `gh issue`, and then its flags.
    """

    kind: str
    issue: int
    evidence: str
    basis: str
    action: tuple[str, ...]

    @property
    def closes(self) -> bool:
        return self.action[0] == "close"


def closing(comment: str, reason: str = "not planned") -> tuple[str, ...]:
    """The comment goes out under the user's name, so it must hold no issue text."""
    return "close", "--reason", reason, "--comment", comment


@dataclass(frozen=True, slots=True, kw_only=True)
class GroomFinding:
    """The surest lead on an issue. `leads` has all that are not dismissed, since a dismissal covers them all."""

    leads: tuple[Lead, ...]
    repo: Repo
    title: str
    url: str
    updated_at: str
    accepted: bool = False

    @property
    def kind(self) -> str:
        return self.leads[0].kind

    @property
    def issue(self) -> int:
        return self.leads[0].issue

    @property
    def evidence(self) -> str:
        return self.leads[0].evidence

    @property
    def command(self) -> str:
        verb, *flags = self.leads[0].action
        words = ("gh", "issue", verb, str(self.issue), "--repo", f"{self.repo.host}/{self.repo.slug}", *flags)
        return " ".join(one if _PLAIN.fullmatch(one) else word(one) for one in words)

    def rulings(self, accepted: bool) -> list[Ruling]:
        leads = self.leads[:1] if accepted else self.leads
        return [Ruling(one.issue, one.kind, one.basis, accepted, self.updated_at) for one in leads]

    def to_json(self) -> Json:
        about = {"kind": self.kind, "issue": self.issue, "title": self.title, "url": self.url}
        return about | {"evidence": self.evidence, "command": self.command, "accepted": self.accepted}


@dataclass(frozen=True, slots=True, kw_only=True)
class Grooming:
    """The `findings`, surest first. The `dismissed` are those of issues that have no other."""

    repo: Repo
    findings: tuple[GroomFinding, ...]
    dismissed: tuple[GroomFinding, ...] = ()
    notes: tuple[str, ...] = ()
    warnings: tuple[PlanWarning, ...] = ()

    def narrowed(self, kinds: Collection[str]) -> Grooming:
        """With no kinds, all of it."""
        findings, dismissed = (
            tuple(one for one in own if not kinds or one.kind in kinds) for own in (self.findings, self.dismissed)
        )
        return replace(self, findings=findings, dismissed=dismissed)

    def pick(self, numbers: Sequence[int]) -> list[GroomFinding]:
        """The findings of these issues, dismissed or not."""
        known = {one.issue: one for one in (*self.findings, *self.dismissed)}
        if unknown := [f"#{number}" for number in numbers if number not in known]:
            remedy = (Action("groom"), " lists those that there are. Nothing was changed.")
            raise RefusalError(f"There is no such finding on {listed(unknown, 'or', most=8)}.", remedy)
        return [known[number] for number in numbers]

    def after(self, numbers: Iterable[int], accepted: bool | None) -> Grooming:
        """As it stands once these issues have been accepted, dismissed, or with None left undecided."""
        named = set(numbers)
        ruled = [replace(one, accepted=bool(accepted)) if one.issue in named else one for one in self.findings]
        back = [replace(one, accepted=bool(accepted)) for one in self.dismissed if one.issue in named]
        if accepted is False:
            gone = (*self.dismissed, *(one for one in ruled if one.issue in named))
            return replace(self, findings=tuple(one for one in ruled if one.issue not in named), dismissed=gone)
        findings = sorted([*ruled, *back], key=lambda one: list(KINDS).index(one.kind))
        return replace(
            self, findings=tuple(findings), dismissed=tuple(o for o in self.dismissed if o.issue not in named)
        )

    def to_json(self) -> Json:
        return {
            "repo": self.repo.slug,
            "findings": [finding.to_json() for finding in self.findings],
            "dismissed": [finding.issue for finding in self.dismissed],
            "notes": list(self.notes),
        }


def dismissals(rulings: Iterable[Ruling]) -> set[tuple[int, str, str]]:
    """The issue, kind and basis of each."""
    return {(one.issue, one.kind, one.basis) for one in rulings if not one.accepted}
