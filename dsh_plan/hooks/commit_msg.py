"""Lint the block in a commit message, read as git will read it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from dsh_plan.disk import decode
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.worktree import git_settings
from dsh_plan.lint import Report, lint_text, may_hold_block
from dsh_plan.text.markdown import unix_lines

_SCISSORS = " -{24} >8 -{24}$"
# With `core.commentChar=auto`, git takes the first of these that starts no line of the message.
_AUTO_PREFIXES = tuple("#;@!$%^&|:")


def lint_message(path: Path) -> Report:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DshPlanError(f"Cannot read {path}: {error.strerror}.", "Give the file that git gives the hook.") from None
    if not may_hold_block([data]):
        return Report(str(path))
    settings = git_settings(Path.cwd(), r"^(core\.comment(char|string)|commit\.cleanup|i18n\.commitencoding)$")
    prefix = next((value for name, value in reversed(settings) if name.startswith("core.")), "#")
    # Git tells its hooks in this way that no editor ran.
    edited = os.environ.get("GIT_EDITOR") != ":"
    cleanup = dict(settings).get("commit.cleanup", "default")
    drops_comments = cleanup == "strip" or (cleanup == "default" and edited)
    text = _decoded(data, dict(settings).get("i18n.commitencoding"))
    return lint_text(as_committed(text, prefix, drops_comments), path=str(path))


def as_committed(text: str, prefix: str, drops_comments: bool) -> str:
    """The message that git will keep. A dropped line stays as an empty one, so that findings keep their lines."""
    text = unix_lines(text)
    # Git cuts only at a line that starts with its own comment prefix.
    scissors = re.search(f"^({'.' if prefix == 'auto' else re.escape(prefix)}){_SCISSORS}", text, re.MULTILINE)
    if prefix == "auto":
        last = scissors[1] if scissors else text.rstrip("\n").rpartition("\n")[2][:1]
        prefix = last if last in _AUTO_PREFIXES else "#"
    lines = text[: scissors.start() if scissors else None].split("\n")
    return "\n".join("" if drops_comments and line.startswith(prefix) else line for line in lines)


def _decoded(data: bytes, encoding: str | None) -> str:
    """The diff below the scissors line may be in any encoding."""
    try:
        return data.decode(encoding, "replace") if encoding else decode(data, "replace")
    except (LookupError, UnicodeError):
        return decode(data, "replace")
