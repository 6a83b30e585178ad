"""Packages' branches on a clone's remotes: fetching them, and telling which are someone else's work."""

from __future__ import annotations

import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dsh_plan.gitrepo.git import cause_in, git_output, run_git, start_git

PREFIX = "issues/"
# Set on each branch made here, which tells one that was given back from one that only has the same name.
# Its value is the branch that it was started from.
MARK = "branch.{}.dsh-plan"

_PUSHED = re.compile(rf"refs/remotes/(.+)/({PREFIX}wp((?:-[1-9][0-9]{{0,8}})+?)(?:-etc-[0-9a-f]{{8}})?)")
_TRUNKS = ("refs/remotes/{}/HEAD", "refs/remotes/{}/main", "refs/remotes/{}/master")
_LOCAL_TRUNKS = ("refs/heads/main", "refs/heads/master")
_MOST_PATHS = 100
_NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "0"}
_ONLY_THAT = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-gc")


class PushedBranch(NamedTuple):
    remote: str
    branch: str
    issues: tuple[int, ...]

    @property
    def name(self) -> str:
        return f"{self.remote}/{self.branch}"

    @property
    def ref(self) -> str:
        return f"refs/remotes/{self.name}"


def trunk_names(remotes: Sequence[str]) -> list[str]:
    """The refs that may be the default branch, the most likely first."""
    return [*(trunk.format(remote) for remote in remotes for trunk in _TRUNKS), *_LOCAL_TRUNKS]


def read_refs(folder: Path) -> dict[str, str]:
    """The commit of each ref that bears on who has pushed what; nothing if no package's branch was pushed."""
    packages = (f"refs/remotes/**/{PREFIX}wp-*", f"refs/heads/{PREFIX}wp-*")
    patterns = (*packages, *trunk_names(["**"]))
    lines = git_output(folder, "for-each-ref", "--format=%(refname) %(objectname)", *patterns) or ""
    refs = {ref: commit for ref, _, commit in (line.partition(" ") for line in lines.split("\n") if line)}
    return refs if pushed_branches(refs) else {}


def pushed_branches(refs: Mapping[str, str]) -> list[PushedBranch]:
    matches = filter(None, map(_PUSHED.fullmatch, refs))
    return [PushedBranch(match[1], match[2], tuple(map(int, match[3][1:].split("-")))) for match in matches]


def is_own(folder: Path, pushed: PushedBranch) -> bool:
    """Whether this clone made the last push to it, or has all of it on a branch that was started here."""
    if _ask(folder, "reflog", "show", "-1", "--format=%gs", pushed.ref, "--") == "update by push":
        return True
    started_here = _ask(folder, "config", "--get", MARK.format(pushed.branch))
    return bool(started_here) and _ask(folder, "rev-list", "-1", f"refs/heads/{pushed.branch}..{pushed.ref}") == ""


def is_merged(folder: Path, pushed: PushedBranch, refs: Mapping[str, str]) -> bool:
    """Whether the default branch has its work. One that has no commit of its own yet is not merged."""
    names = trunk_names([pushed.remote])
    trunk, tip = next((refs[name] for name in names if name in refs), None), refs[pushed.ref]
    if trunk in (None, tip):
        return False
    if _ask(folder, "rev-list", "-1", f"{trunk}..{tip}") == "":
        # A merge commit has it as a second parent. An unused branch lies on the trunk's own line.
        line = _ask(folder, "rev-list", "--first-parent", "--parents", f"{tip}..{trunk}")
        return bool(line) and all(row.split()[1:2] != [tip] for row in (line or "").split("\n"))
    # Squashing and rebasing make new commits, but leave the same files.
    own = _versions(folder, "diff", f"{trunk}...{tip}", "--")[:_MOST_PATHS]
    paths = [f":(top,literal){path}" for _, path in own]
    return bool(own) and set(own) <= set(_versions(folder, "log", "--format=", f"{tip}..{trunk}", "--", *paths))


def fetch_branches(folder: Path, remote: str, branches: Sequence[str], seconds: float) -> str | None:
    """Bring some remote-tracking branches up to date, asking no question. It returns the cause of a failure."""
    from subprocess import TimeoutExpired

    refspecs = [f"+refs/heads/{branch}:refs/remotes/{remote}/{branch}" for branch in branches]
    # The remote's own refspecs are set aside, since those of a mirror would move local branches.
    fetching = ("fetch", *_ONLY_THAT, "--prune", "--refmap=")
    arguments = ["-c", "credential.interactive=false", *fetching, "--", remote, *refspecs]
    try:
        # In a session of its own there is no terminal on which ssh could ask.
        with start_git(folder, arguments, _NO_QUESTIONS, apart=True) as git:
            try:
                complaint = os.fsdecode(git.communicate(timeout=seconds)[1])
            finally:
                if git.returncode is None:
                    _stop(git.pid)
    except TimeoutExpired:
        return f"it took over {max(seconds, 0):.0f} seconds"
    except OSError as error:
        return error.strerror
    # A URL may hold a password.
    return re.sub(r"(?<=://)\S*@", "", cause_in(complaint)) or "git failed" if git.returncode else None


def _stop(process: int) -> None:
    """With ssh or whatever else it started, and gently, so that git removes its locks."""
    with suppress(OSError):
        getattr(os, "killpg", os.kill)(process, signal.SIGTERM)


def _ask(folder: Path, *arguments: str) -> str | None:
    # A partial clone would fetch what it lacks.
    status, out, _ = run_git(folder, arguments, variables={"GIT_ALLOW_PROTOCOL": "none"})
    return None if status else out.strip()


def _versions(folder: Path, command: str, *arguments: str) -> list[tuple[str, str]]:
    """The id of the new content, and the path, of each file that a diff or a log changes."""
    changes = _ask(folder, command, "--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", *arguments)
    return re.findall(r":\d+ \d+ \w+ (\w+) \w+\0([^\0]+)", changes or "")
