"""What the operations on one repo share: its settings, its store, and the state that each of them loads once."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from dsh_plan.backlog import Overrides
from dsh_plan.gitrepo.git import find_root
from dsh_plan.gitrepo.pushed import read_refs
from dsh_plan.model import Json, Repo
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import NOTHING_SENT, Plan, PlanWarning
from dsh_plan.store.database import Database, StoreDamaged
from dsh_plan.store.overrides import load_overrides
from dsh_plan.store.state import JUDGING, SyncState, read_state
from dsh_plan.sync.report import Progress
from dsh_plan.text.references import RepoNames

if TYPE_CHECKING:
    from dsh_plan.decision.providers import Endpoint

# In characters, for a prompt.
MOST_OF_A_BODY = 30_000
_MOST_TO_INDEX_IN_HASTE = 5000


class State(NamedTuple):
    """`revision` changes with the stored issues, and `serial` counts the changes to the overrides."""

    sync: SyncState
    revision: int
    judging: Json
    overrides: Overrides
    serial: int
    copy_agrees: bool


@dataclass
class Context:
    """`folder` is where the user is. After `deadline`, on the monotonic clock, a sync stops with what it has.

    `last_plan` is the one that this operation has made, beside the overrides that it was made with. `derived` is
    what it worked out on the way, to be stored with the plan.
    """

    repo: Repo
    settings: Json
    store: Path
    folder: Path
    progress: Progress
    deadline: float
    last_plan: tuple[Overrides, Plan] | None = None
    derived: Json = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.options, self.database = Options.from_settings(self.settings), Database(self.store, warn=self.warn)
        self.notices: list[PlanWarning] = []
        self.endpoint, self.why_no_model = _model_in_use(self.settings, self.repo)

    @cached_property
    def state(self) -> State:
        with self.database.reading():
            database = self.database
            return State(read_state(database), database.revision, database.get(JUDGING, {}), *load_overrides(database))

    @cached_property
    def refs(self) -> dict[str, str]:
        """Those of the clone that tell who has pushed a package's branch."""
        return read_refs(self.folder) if find_root(self.folder) else {}

    def forget(self) -> None:
        """Have the state loaded again, after a sync or another process has written."""
        vars(self).pop("state", None)
        vars(self).pop("refs", None)
        self.last_plan = None

    @property
    def names(self) -> RepoNames:
        return RepoNames(tuple(self.state.sync.names) or (self.repo.slug,), self.repo.host)

    @property
    def may_index(self) -> bool:
        """Under a deadline, a large repo's index is not worth the risk."""
        return self.deadline == math.inf or (self.state.sync.expected_items or 0) <= _MOST_TO_INDEX_IN_HASTE

    def warn(self, kind: str, message: str) -> None:
        if (notice := PlanWarning(kind, message)) not in self.notices:
            self.notices.append(notice)

    def patience(self, seconds: float) -> float:
        return min(seconds, self.deadline - time.monotonic())


class _HasContext(Protocol):
    context: Context


Owner = TypeVar("Owner", bound=_HasContext)
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def operation(
    function: Callable[Concatenate[Owner, Arguments], Result],
) -> Callable[Concatenate[Owner, Arguments], Result]:
    """For a function of a workspace. No state outlives it, and after damage it runs once more, on a new store."""

    @wraps(function)
    def run(workspace: Owner, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            return function(workspace, *arguments, **keywords)
        except StoreDamaged as damage:
            workspace.context.warn("damaged-store", str(damage))
            workspace.context.forget()
            return function(workspace, *arguments, **keywords)
        finally:
            workspace.context.forget()

    return run


def _model_in_use(settings: Json, repo: Repo) -> tuple[Endpoint | None, str]:
    """The decision model; or none, and a note that says why."""
    if settings["decision"]["provider"] == "none":
        return None, NOTHING_SENT
    from dsh_plan.decision.providers import consent_name, endpoint_of, is_allowed

    if is_allowed(settings, repo):
        return endpoint_of(settings), ""
    until = f"until allowExternalJudgment is true or lists {consent_name(repo)}"
    return None, f"Nothing is sent to your decision model {until}."
