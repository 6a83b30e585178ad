"""What there is to write against: a repo, a checkout, settings and stored issues. Any of them may be missing."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dsh_plan.block.values import normal_area
from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.worktree import find_root
from dsh_plan.model import Json, Repo
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.workspace.known import KnownIssues
from dsh_plan.workspace.locate import may_be_clone_of, named_repo, repo_of_clone


@dataclass(frozen=True, slots=True)
class Area:
    """A word of the vocabulary, and how many open issues have it in their block."""

    area: str
    count: int
    configured: bool

    def to_json(self) -> Json:
        return {"area": self.area, "count": self.count, "configured": self.configured}


@dataclass(frozen=True, slots=True)
class Surroundings:
    settings: Settings
    known: KnownIssues

    def vocabulary(self) -> list[Area]:
        return vocabulary_of(self.settings, self.known)


def look_around(name: str | None, folder: Path) -> Surroundings:
    """Uses no network and makes no store. `name` is a repo as `-R` gives it."""
    repo = find_repo(name, folder)
    is_anothers = repo and named_repo(name) and not may_be_clone_of(folder, repo)
    root = None if is_anothers else find_root(folder) or folder
    store = store_path(data_folder(), repo) if repo else None
    return Surroundings(read_settings(root).checked(), KnownIssues(store))


def find_repo(name: str | None, folder: Path) -> Repo | None:
    """A name that is no repo is an error. A folder that leads to none is not."""
    if repo := named_repo(name):
        return repo
    try:
        return repo_of_clone(folder)
    except RepoError:
        return None


def checkout_of(repo: Repo, folder: Path) -> Path | None:
    """The top of the work tree that holds the folder, unless it is a clone of another repo."""
    root = find_root(folder)
    return root if root and may_be_clone_of(folder, repo) else None


def vocabulary_of(settings: Settings, known: KnownIssues) -> list[Area]:
    """The `areas` setting and the areas of the stored issues, commonest first."""
    configured, counts = {normal_area(word.strip()) for word in settings.values.get("areas") or ()}, known.areas()
    areas = (Area(word, counts.get(word, 0), word in configured) for word in configured | counts.keys())
    return sorted(areas, key=lambda one: (-one.count, one.area))
