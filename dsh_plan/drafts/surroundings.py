"""What there is to write against: a repo, a checkout, settings and stored issues. Any of them may be missing."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.block.vocabulary import Area, vocabulary
from dsh_plan.disk import real
from dsh_plan.errors import RepoError
from dsh_plan.github.locate import find_repo, may_be_clone_of, named_repo
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Repo
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import data_folder
from dsh_plan.similar.search import IssueSearch
from dsh_plan.store.database import store_path
from dsh_plan.text.references import REFERENCE, RepoNames


@dataclass(frozen=True, slots=True)
class Surroundings:
    """`folder` is where the user is. `root` is the top of its work tree, or None in a clone of another repo."""

    repo: Repo | None
    folder: Path
    root: Path | None
    settings: Settings
    search: IssueSearch

    def vocabulary(self) -> list[Area]:
        return vocabulary(self.settings.values["areas"], self.search.areas())

    def from_root(self, path: str) -> str:
        """A shell completes paths from the current folder, and a block has them from the top of the work tree."""
        if not self.root or os.path.lexists(self.root / path) or not os.path.lexists(self.folder / path):
            return path
        place = Path(os.path.normpath(real(self.folder) / path))
        return place.relative_to(self.root).as_posix() if place.is_relative_to(self.root) else path

    def as_number(self, name: str) -> str:
        """The number, for the URL or full name of an issue of this repo. Any other text stays as it is."""
        match = REFERENCE.fullmatch(name.strip())
        ref = RepoNames((self.repo.slug,), self.repo.host).resolve(match) if match and self.repo else None
        return str(ref.number) if ref and not ref.repo else name


def look_around(name: str | None, folder: Path) -> Surroundings:
    """Uses no network and makes no store. `name` is a repo as `-R` gives it."""
    repo = named_repo(name)
    with suppress(RepoError):
        repo = find_repo(name, folder)
    is_anothers = repo and named_repo(name) and not may_be_clone_of(folder, repo)
    root = None if is_anothers else find_root(folder) or folder
    store = store_path(data_folder(), repo) if repo else None
    return Surroundings(repo, folder, root, read_settings(root).checked(), IssueSearch(store))
