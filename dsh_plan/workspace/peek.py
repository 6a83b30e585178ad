"""A clone's store, for the hooks and the linter: found as the commands find it, but without GitPython."""

from __future__ import annotations

from pathlib import Path

from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.worktree import run_git
from dsh_plan.model import Repo
from dsh_plan.settings.places import data_folder
from dsh_plan.store.database import store_path
from dsh_plan.workspace.locate import named_repo, repo_of_clone


def find_repo(folder: Path) -> Repo | None:
    """`GH_REPO`, or else the repo of the clone that holds the folder. None where a command would give an error."""
    try:
        return named_repo(None) or repo_of_clone(folder, run_git)
    # `Path.home` raises RuntimeError for a user who has no home.
    except (RepoError, OSError, RuntimeError):
        return None


def existing_store(repo: Repo) -> Path | None:
    try:
        store = store_path(data_folder(), repo)
        return store if store.is_file() else None
    except (OSError, RuntimeError):
        return None


def find_store(folder: Path) -> tuple[Repo, Path] | None:
    """The folder's repo and its store, if it has both. It never raises, and creates nothing."""
    repo = find_repo(folder)
    store = existing_store(repo) if repo else None
    return (repo, store) if repo and store else None
