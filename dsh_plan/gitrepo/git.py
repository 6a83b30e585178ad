"""What the hooks need to know of a clone. It imports no GitPython, which would double their start-up time."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from dsh_plan.disk import real

# No exit status, since git may pass on any from a hook.
NO_GIT = -1000


def find_root(start: Path) -> Path | None:
    """The top of the work tree that holds a folder, or None outside any."""
    if tree := os.environ.get("GIT_WORK_TREE"):
        return real(Path(tree))
    start = real(start)
    ceilings = {real(Path(name)) for name in os.environ.get("GIT_CEILING_DIRECTORIES", "").split(os.pathsep) if name}
    for folder in (start, *start.parents):
        if folder in ceilings and folder != start:
            break
        if os.path.lexists(folder / ".git"):
            return folder
    return start if os.environ.get("GIT_DIR") else None


def run_git(folder: Path, arguments: Sequence[str]) -> tuple[int, str, str]:
    """Git's exit status, stdout and stderr. The status is `NO_GIT` if it could not be started."""
    import subprocess

    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL)
    except OSError as error:
        return NO_GIT, "", f"git does not run: {error.strerror}"
    return done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr)


def cause_in(complaint: str) -> str:
    """The one line of git's stderr that says why it failed, with no full stop. Warnings may come before it."""
    _, fatal, rest = f"\n{complaint}".partition("\nfatal: ")
    return (rest if fatal else complaint).partition("\n")[0].rstrip(".")


def git_output(folder: Path, *arguments: str) -> str | None:
    """What a git command prints, or None if it fails or there is no git."""
    status, out, _ = run_git(folder, arguments)
    return None if status else out


def git_settings(folder: Path, pattern: str) -> list[tuple[str, str]]:
    """The git settings whose lower-case names match, weakest first."""
    entries = (git_output(folder, "config", "-z", "--get-regexp", pattern) or "").split("\0")
    return [(name, value) for name, _, value in (entry.partition("\n") for entry in entries if entry)]


def visible_files(folder: Path) -> list[Path] | None:
    """The files under a folder that git tracks or would offer to add, or None if git cannot tell."""
    names = git_output(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return None if names is None else [folder / name for name in sorted(set(names.split("\0"))) if name]
