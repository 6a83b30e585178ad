"""What the store knows that bears on a commit."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.backlog import Claim
from dsh_plan.disk import real
from dsh_plan.gitrepo.branches import current_branch
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Ref
from dsh_plan.store.readonly import find_store, glance
from dsh_plan.text.names import package_numbers
from dsh_plan.text.references import RepoNames


@dataclass(frozen=True, slots=True)
class Stored:
    """`started` are the open issues of the package that is being worked on here, and `branch` is its own branch."""

    home: RepoNames = field(default_factory=RepoNames)
    blockers: Mapping[int, tuple[Ref, ...]] = field(default_factory=dict)
    started: tuple[int, ...] = ()
    branch: str | None = None

    def is_planned(self, number: int) -> bool:
        # A claim loses an issue that has closed, and the branch's name does not.
        return not self.started or number in (*self.started, *(package_numbers(self.branch or "") or ()))


def read_stored(folder: Path, numbers: Collection[int] = ()) -> Stored:
    """With the blockers of these issues. Empty if there is no store that can be read."""
    if not (found := find_store(folder)):
        return Stored()
    repo, seen = found[0], glance(found[1], numbers)
    branch = current_branch(folder) if any(claim.branch for claim in seen.claims) else None
    on_branch = [claim for claim in seen.claims if branch and claim.branch == branch]
    claims = on_branch or [claim for claim in seen.claims if _is_under_way_in(claim, folder)]
    started = tuple(number for claim in claims for number in claim.issues)
    return Stored(RepoNames((*seen.names, repo.slug), repo.host), seen.blockers, started, branch if on_branch else None)


def _is_under_way_in(claim: Claim, folder: Path) -> bool:
    """A package that was started with no branch belongs to its work tree."""
    if claim.branch or claim.done or not claim.worktree:
        return False
    return real(Path(claim.worktree)) == find_root(folder)
