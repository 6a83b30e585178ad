"""A commit message's file, read as git will read it."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.disk import MIB, decode
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import git_settings

OFFER = "dsh-plan: uncomment the line of each issue that this commit finishes."
MOST_BYTES = 16 * MIB

_SETTINGS = r"^(core\.comment(char|string)|commit\.cleanup|i18n\.commitencoding)$"
_SCISSORS = r" -{24} >8 -{24}\r?$"
# With `core.commentChar=auto`, git takes the first of these that starts no line of the message.
_AUTO_PREFIXES = tuple("#;@!$%^&|:")


@dataclass(frozen=True, slots=True)
class Conventions:
    """How git treats a message."""

    prefix: str
    drops_comments: bool
    encoding: str | None

    def decoded(self, data: bytes) -> str:
        """The diff below the scissors line may be in any encoding."""
        try:
            return data.decode(self.encoding, "replace") if self.encoding else decode(data, "replace")
        except (LookupError, UnicodeError):
            return decode(data, "replace")

    def cut(self, text: str) -> tuple[str, str]:
        """The comment prefix of this text, and the part above its scissors line."""
        is_auto = self.prefix.lower() == "auto"
        # Git cuts only at a line that starts with its own comment prefix.
        scissors = re.search(f"^({'.' if is_auto else re.escape(self.prefix)}){_SCISSORS}", text, re.MULTILINE)
        above = text[: scissors.start()] if scissors else text
        if not is_auto:
            return self.prefix, above
        last = scissors[1] if scissors else text.rstrip("\r\n").rpartition("\n")[2][:1]
        return last if last in _AUTO_PREFIXES else "#", above

    def as_committed(self, text: str) -> str:
        """What git will keep. A dropped line stays as an empty one, so that findings keep their lines."""
        prefix, above = self.cut(text)
        return "\n".join("" if self.drops_comments and line.startswith(prefix) else line for line in above.split("\n"))


def editor_runs() -> bool:
    # Git tells its hooks in this way that no editor runs.
    return os.environ.get("GIT_EDITOR") != ":"


def read_conventions(folder: Path) -> Conventions:
    settings = git_settings(folder, _SETTINGS)
    prefixes = [value for name, value in settings if name.startswith("core.") and value]
    cleanup = dict(settings).get("commit.cleanup", "default")
    return Conventions(
        prefixes[-1] if prefixes else "#",
        drops_comments=cleanup == "strip" or (cleanup == "default" and editor_runs()),
        encoding=dict(settings).get("i18n.commitencoding"),
    )


def read_message(path: Path) -> bytes:
    """Under `git commit -v` the file holds the whole diff, of which only the start is read."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES)
    except OSError as error:
        raise DshPlanError(f"Cannot read {path}: {error.strerror}.", "Give the file that git gives the hook.") from None
    if len(data) == MOST_BYTES and not _has_scissors(data):
        raise DshPlanError(f"The message in {path} is over 16 MiB.", "Shorten it, or commit with --no-verify.")
    return data


def _has_scissors(data: bytes) -> bool:
    return bool(re.search(_SCISSORS.encode(), data, re.MULTILINE))


def command_to_reopen(path: Path) -> str:
    import shlex

    # Without --verbose, git would take the diff below the scissors line for part of the message.
    verbose = ["--verbose"] if _has_scissors(read_message(path)) else []
    # Hooks run at the top of the work tree, and the user may be further down.
    return shlex.join(["git", "commit", "--edit", *verbose, "--file", str(path.absolute())])
