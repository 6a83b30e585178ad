"""Running git for a batch: never on the user's index, and out of the reach of Ctrl-C."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from dsh_plan.batch.records import BatchError
from dsh_plan.gitrepo.branches import listed_worktrees

# These would point git at the user's own work tree.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


def environment(folder: Path) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _GIT_PLACES} | {"PWD": str(folder)}


def git(folder: Path, *arguments: str) -> str:
    done = _run(folder, *arguments)
    if done.returncode:
        words = " ".join(os.fsdecode(done.stderr or done.stdout).split()).removeprefix("fatal: ")[-1000:]
        raise BatchError(f"`git {arguments[0]}` failed: {words.rstrip('.') or f'exit status {done.returncode}'}.")
    return os.fsdecode(done.stdout).rstrip("\n")


def succeeds(folder: Path, *arguments: str) -> bool:
    return _run(folder, *arguments).returncode == 0


def entries(folder: Path, command: str, *arguments: str) -> list[str]:
    """What a command that takes `-z` lists, each once."""
    return sorted(set(git(folder, command, "-z", *arguments).split("\0")) - {""})


def commit_of(folder: Path, name: str) -> str | None:
    return os.fsdecode(_run(folder, "rev-parse", "--quiet", "--verify", name).stdout).strip() or None


def is_ancestor(folder: Path, older: str, newer: str) -> bool:
    return succeeds(folder, "merge-base", "--is-ancestor", older, newer)


def worktrees(folder: Path) -> list[tuple[Path, str]]:
    return listed_worktrees(git(folder, "worktree", "list", "--porcelain"))


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=environment(folder),
            capture_output=True,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise BatchError(f"git does not run in {folder}: {error.strerror}.", "Check that it is installed.") from None
