"""The folder and the repo that a call is about."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import ArgumentError
from dsh_plan.github.hosts import is_github
from dsh_plan.model import Json
from dsh_plan.text.wording import quoted
from dsh_plan.workspace.locate import named_repo
from dsh_plan.workspace.repo import Workspace, open_repo

# Half of what hosts allow a call, which leaves time to plan a large backlog on a slow machine.
SYNC_SECONDS = 30

PLACE_ARGUMENTS: Json = {
    "cwd": {"type": "string", "description": "the absolute path of a folder in the clone; by default the server's"},
    "repo": {"type": "string", "description": "[HOST/]OWNER/REPO, in place of the clone's repo"},
}


@dataclass(frozen=True, slots=True)
class Place:
    folder: Path
    repo: str | None

    def open(self) -> Workspace:
        return open_repo(self.repo, folder=self.folder, time_limit=SYNC_SECONDS)


def place_of(arguments: Json) -> Place:
    given, name = arguments.get("cwd") or ".", arguments.get("repo") or None
    try:
        folder = Path(given).expanduser().resolve(strict=True)
        os.scandir(folder).close()
    except (OSError, RuntimeError, ValueError):
        remedy = "Give the absolute path of a folder in the clone."
        raise ArgumentError(f"cwd {quoted(given)} is not a folder that can be read.", remedy) from None
    # Unlike a person's -R, a model's choice of host may come from an issue's text, and the host would get a token.
    if name and (repo := named_repo(name)) and not is_github(repo.host):
        remedy = "If it is, the user can log in to it with gh, or set GH_HOST for this server."
        raise ArgumentError(f"repo is on {quoted(repo.host)}, which is not known to be GitHub.", remedy)
    return Place(folder, name)
