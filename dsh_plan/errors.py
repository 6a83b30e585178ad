"""Failures that a user can fix. Each names its cause and the way out, and carries its exit status."""

from __future__ import annotations

from collections.abc import Mapping

# By name, what a remedy may ask the user to do, in the words of the command line. Other faces have tables of their own.
COMMAND_WORDS = {
    "next": "`dsh-plan next`",
    "plan": "`dsh-plan plan`",
    "sync": "`dsh-plan sync`",
    "groom": "`dsh-plan groom`",
    "why": "`dsh-plan why {}`",
    "done": "`dsh-plan done`",
    "stop-current": "`dsh-plan stop`",
    "stop": "`dsh-plan stop {}`",
    "clear": "`dsh-plan clear {}`",
    "undepend": "`dsh-plan depend {} --on {} --remove`",
    "force": "To start it anyway, add --force.",
    "worktree": "--worktree",
    "no-worktree": "leave out --worktree",
    "no-branch": "--no-branch",
    "stack": "--stack",
    "go-to-clone": "Run it in one",
    "name-repo": "name the repo with -R OWNER/REPO",
    "other-repo": "add -R {}",
    "repo-argument": "-R",
}


class Action:
    """A part of a message that each face words in its own way: as a command, a tool's call or a button."""

    def __init__(self, name: str, *values: object) -> None:
        self.name, self.values = name, values


# Text with actions in it, such as `(Action("why", 12), " says why.")`.
Message = str | tuple[str | Action, ...]


def worded(message: Message, words: Mapping[str, str] = COMMAND_WORDS) -> str:
    """An action that `words` lacks is given as a command."""
    if isinstance(message, str):
        return message
    words = {**COMMAND_WORDS, **words}
    return "".join(part if isinstance(part, str) else words[part.name].format(*part.values) for part in message)


class DshPlanError(Exception):
    """The base of every error that dsh-plan raises on purpose. `parts` are its cause and its remedy as data."""

    exit_status = 1

    def __init__(self, cause: Message, remedy: Message = "") -> None:
        self.parts, self.cause, self.remedy = (cause, remedy), worded(cause), worded(remedy)
        super().__init__(self.worded())

    def worded(self, words: Mapping[str, str] = COMMAND_WORDS) -> str:
        return " ".join(worded(part, words) for part in self.parts).strip()


class ArgumentError(DshPlanError):
    """An argument is not an issue, a package or a date."""

    exit_status = 2


class BlockError(DshPlanError):
    """A block is invalid."""


class RepoError(DshPlanError):
    """There is no GitHub repo to work on, or GitHub does not show it."""


class RefusalError(DshPlanError):
    """A change to the plan or the clone cannot be made as asked. Nothing was changed."""


class NothingReadyError(RefusalError):
    """No package can be started."""

    exit_status = 3


class SettingsError(DshPlanError):
    """A settings file or value is invalid."""


class StoreError(DshPlanError):
    """The store cannot be read or written."""


class LoginError(DshPlanError):
    """GitHub wants a login, or a better token."""

    exit_status = 4


class SyncError(DshPlanError):
    """A sync stopped early. It kept what it had, and the next one goes on from there."""
