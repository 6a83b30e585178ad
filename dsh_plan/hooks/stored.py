"""What the store knows that bears on a commit."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.backlog import Claim
from dsh_plan.disk import real
from dsh_plan.errors import StoreError
from dsh_plan.gitrepo.branches import current_branch
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Ref
from dsh_plan.store.overrides import read_overrides
from dsh_plan.store.readonly import find_store, open_blockers, reading_only
from dsh_plan.store.state import read_state
from dsh_plan.text.names import package_numbers
from dsh_plan.text.references import RepoNames


@dataclass(frozen=True, slots=True)
class Stored:
    """`started` are the open issues of the package that is being worked on here, and `branch` is its own branch."""

    repo: RepoNames = field(default_factory=RepoNames)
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
    repo, store = found
    # A store that is locked, damaged or from a later version stops no commit: the next command will explain it.
    with suppress(StoreError), reading_only(store) as database:
        if database:
            names = RepoNames((*read_state(database).names, repo.slug), repo.host)
            # The claims are not taken from the plan, which may be behind them.
            claims, branch = _claims_here(read_overrides(database).claims, folder)
            started = tuple(number for claim in claims for number in claim.issues)
            return Stored(names, open_blockers(database, numbers), started, branch)
    return Stored(RepoNames((repo.slug,), repo.host))


def _claims_here(claims: Collection[Claim], folder: Path) -> tuple[list[Claim], str | None]:
    """With the current branch, if it is theirs."""
    branch = current_branch(folder) if any(claim.branch for claim in claims) else None
    if on_branch := [claim for claim in claims if branch and claim.branch == branch]:
        return on_branch, branch
    return [claim for claim in claims if _is_under_way_in(claim, folder)], None


def _is_under_way_in(claim: Claim, folder: Path) -> bool:
    """A package that was started with no branch belongs to its work tree."""
    if claim.branch or claim.done or not claim.worktree:
        return False
    return real(Path(claim.worktree)) == find_root(folder)
