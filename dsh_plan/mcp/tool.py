"""What a tool is, apart from the protocol."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import ArgumentError
from dsh_plan.github.hosts import is_github
from dsh_plan.github.locate import named_repo
from dsh_plan.model import Json
from dsh_plan.text.wording import quoted
from dsh_plan.workspace.repo import Workspace, open_repo

_locks: dict[Path, threading.Lock] = {}


# Half of what hosts allow a call, which leaves time to plan a large backlog on a slow machine.
SYNC_SECONDS = 30

TARGET_ARGUMENTS: Json = {
    "cwd": {"type": "string", "description": "the absolute path of a folder in the clone; by default the server's"},
    "repo": {"type": "string", "description": "[HOST/]OWNER/REPO, in place of the clone's repo"},
}

ISSUE: Json = {"anyOf": [{"type": "integer", "minimum": 1}, {"type": "string", "minLength": 1}]}


@dataclass(frozen=True, slots=True)
class Target:
    folder: Path
    repo: str | None

    def open(self) -> Workspace:
        return open_repo(self.repo, folder=self.folder, time_limit=SYNC_SECONDS)


def target_of(arguments: Json) -> Target:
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
    return Target(folder, name)


@dataclass(frozen=True, slots=True, kw_only=True)
class Tool:
    """`arguments` has a JSON Schema for each. `run` checks those in `self_checked` itself."""

    name: str
    title: str
    description: str
    arguments: Json
    required: Collection[str] = ()
    self_checked: Collection[str] = ()
    read_only: bool
    asks_github: bool
    run: Callable[[Target, Json], Json]

    @property
    def schema(self) -> Json:
        rules = {"type": "object", "properties": self.arguments | TARGET_ARGUMENTS, "additionalProperties": False}
        return rules | ({"required": list(self.required)} if self.required else {})


def turn_to_plan(workspace: Workspace) -> AbstractContextManager[object]:
    """One for each repo, so that a locked store holds up no other. Never sync while holding it."""
    return _locks.setdefault(workspace.store, threading.Lock())
