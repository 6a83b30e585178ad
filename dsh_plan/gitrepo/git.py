"""The one way to run git. It imports no GitPython, which would double the hooks' start-up time."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_plan.disk import real
from dsh_plan.errors import DshPlanError
from dsh_plan.programs import find_program, search_variables

if TYPE_CHECKING:
    from subprocess import Popen

# No exit status, since git may pass on any from a hook.
NO_GIT = -1000
# These would point git at the user's own work tree.
_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_WORKTREE = re.compile(r"^worktree (.+)\n(?:HEAD .+\n)?(?:branch refs/heads/(.+)\n)?", re.MULTILINE)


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


def environment_apart(folder: Path) -> dict[str, str]:
    """The environment for a program in a work tree that is not the user's own."""
    return {name: value for name, value in os.environ.items() if name not in _PLACES} | {"PWD": str(folder)}


def start_git(
    folder: Path, arguments: Sequence[str], variables: Mapping[str, str], *, apart: bool = False
) -> Popen[bytes]:
    """Git, with a pipe for each stream. `apart` keeps it off the user's index, and out of the reach of Ctrl-C."""
    from subprocess import PIPE, Popen

    if not (git := find_program("git")):
        raise FileNotFoundError(0, "it is not on PATH", "git")
    environment = {**(environment_apart(folder) if apart else os.environ), **search_variables(), **variables}
    return Popen(
        [git, *arguments], cwd=folder, env=environment, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=apart
    )


def run_git(
    folder: Path, arguments: Sequence[str], *, apart: bool = False, variables: Mapping[str, str] | None = None
) -> tuple[int, str, str]:
    """Git's exit status, stdout and stderr. The status is `NO_GIT` if it could not be started."""
    try:
        with start_git(folder, arguments, variables or {}, apart=apart) as git:
            out, complaint = git.communicate()
    except OSError as error:
        return NO_GIT, "", f"git does not run in {folder}: {error.strerror}"
    return git.returncode, os.fsdecode(out), os.fsdecode(complaint)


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


class Git:
    """Git in one work tree, for what changes a clone. `failure` makes the error from a status and a cause."""

    def __init__(self, folder: Path, failure: Callable[[int, str], DshPlanError], *, apart: bool = False) -> None:
        self.folder, self._failure, self._apart = folder, failure, apart

    def at(self, folder: Path) -> Git:
        return Git(folder, self._failure, apart=self._apart)

    def run(self, *arguments: str) -> str:
        """What it prints, without the last line break. It must succeed."""
        status, out, complaint = run_git(self.folder, arguments, apart=self._apart)
        if status:
            # Not only git's own line, since a hook may have spoken too.
            words = " ".join((complaint or out).split()).removeprefix("fatal: ")[-1000:].rstrip(".")
            cause = words if status == NO_GIT else f"`git {arguments[0]}` failed: {words or f'exit status {status}'}"
            raise self._failure(status, f"{cause}.")
        return out.removesuffix("\n")

    def attempt(self, *arguments: str) -> str | None:
        """The same, or None if it fails."""
        status, out, _ = run_git(self.folder, arguments, apart=self._apart)
        return None if status else out.removesuffix("\n")

    def succeeds(self, *arguments: str) -> bool:
        return self.attempt(*arguments) is not None

    def entries(self, command: str, *arguments: str) -> list[str]:
        """What a command that takes `-z` lists, each once."""
        return sorted(set(self.run(command, "-z", *arguments).split("\0")) - {""})

    def commit_of(self, name: str) -> str | None:
        return self.attempt("rev-parse", "--quiet", "--verify", name)

    def has_branch(self, branch: str) -> bool:
        return bool(self.commit_of(f"refs/heads/{branch}"))

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.succeeds("merge-base", "--is-ancestor", older, newer)

    def place(self, *question: str) -> Path | None:
        """The path that `git rev-parse` answers with."""
        name = self.attempt("rev-parse", *question)
        return self.folder / name if name else None

    def worktrees(self) -> list[tuple[Path, str]]:
        """The path and branch of each, the main one first."""
        return [(Path(path), branch) for path, branch in _WORKTREE.findall(self.run("worktree", "list", "--porcelain"))]

    def worktrees_folder(self) -> Path:
        """Beside the main work tree, or a submodule's outermost project, so that nothing is written into either."""
        (main, _), *linked = self.worktrees()
        main = main if self.folder in dict(linked) else self.folder
        # For a submodule, git lists its folder in `.git` as the main work tree.
        top = main = self.at(main).place("--show-toplevel") or (self.folder if ".git" in main.parts else main)
        while outer := self.at(top).place("--show-superproject-working-tree"):
            top = outer
        return top.with_name(f"{top.name}.worktrees") / main.relative_to(top)

    def add_worktree(self, folder: Path, branch: str, base: str | None) -> None:
        """On a new branch from `base`; with no base, on the branch as it is."""
        source = ["--no-track", "-b", branch, str(folder), base] if base else [str(folder), branch]
        self.run("worktree", "add", "--quiet", *source)
