"""A package's branch and worktree. Whatever fails, the clone is left as it was, or fit to start again."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import RefusalError
from dsh_plan.gitrepo.worktree import NO_GIT, git_output, run_git

PREFIX = "issues/"
# Set on each branch made here, which tells one that was given back from one that only has the same name.
_MARK = "branch.{}.dsh-plan"
_WORKTREE = re.compile(r"^worktree (.+)\n(?:HEAD .+\n)?(?:branch refs/heads/(.+)\n)?", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Checkout:
    """`base` is what the branch was made from, or None if it was there from an earlier start."""

    branch: str
    folder: Path
    base: str | None


def current_branch(folder: Path) -> str | None:
    return (git_output(folder, "symbolic-ref", "--quiet", "HEAD") or "").strip().removeprefix("refs/heads/") or None


def last_commit_time(folder: Path, branch: str) -> int | None:
    seconds = (
        git_output(folder, "for-each-ref", "--format=%(committerdate:unix)", f"refs/heads/{branch}") or ""
    ).split()
    return int(seconds[0]) if seconds else None


def switch_to(root: Path, branch: str) -> Checkout:
    resumed, before = _may_resume(root, branch), current_branch(root)
    if resumed and before == branch:
        return Checkout(branch, root, None)
    if _git(root, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"):
        remedy = "Commit or stash them, or start with --worktree or --no-branch."
        raise RefusalError("The work tree has uncommitted changes.", remedy)
    base, commit = _base(root), _commit(root, "HEAD")
    creating = ["--create", branch, *(["--no-track", f"refs/heads/{base}"] if base and base != before else [])]
    _mark(root, branch)
    try:
        _git(root, "switch", "--quiet", "--no-overwrite-ignore", *([branch] if resumed else creating))
    except RefusalError:
        # A failing post-checkout hook makes git report an error after it has switched.
        if current_branch(root) == branch:
            git_output(root, "switch", "--quiet", *([before] if before else ["--detach", commit or "HEAD"]))
        _discard(root, branch, resumed)
        raise
    return Checkout(branch, root, None if resumed else base or "HEAD")


def listed_worktrees(listing: str) -> list[tuple[Path, str]]:
    """The path and branch of each that `git worktree list --porcelain` has printed, the main one first."""
    return [(Path(path), branch) for path, branch in _WORKTREE.findall(f"{listing}\n")]


def add_worktree(root: Path, branch: str) -> Checkout:
    """Beside the main work tree, in `NAME.worktrees`, so that nothing is written into it."""
    resumed, base = _may_resume(root, branch), _base(root)
    if not _commit(root, "HEAD"):
        raise RefusalError("This repo has no commit to make a worktree from.", "Commit first, or leave out --worktree.")
    (main, _), *linked = listed_worktrees(_git(root, "worktree", "list", "--porcelain"))
    if earlier := next((path for path, own in linked if own == branch and path.is_dir()), None):
        return Checkout(branch, earlier, None)
    folder = main.with_name(f"{main.name}.worktrees") / branch.removeprefix(PREFIX)
    if os.path.lexists(folder):
        raise RefusalError(f"{folder} is in the way of the new worktree.", "Move it away, and try again.")
    source = [str(folder), branch] if resumed else ["--no-track", "-b", branch, str(folder), _full_name(base)]
    _mark(root, branch)
    try:
        _git(root, "worktree", "add", "--quiet", *source)
    except RefusalError:
        if folder.exists():
            git_output(root, "worktree", "remove", "--force", str(folder))
        _discard(root, branch, resumed)
        raise
    return Checkout(branch, folder, None if resumed else base or "HEAD")


def _may_resume(root: Path, branch: str) -> bool:
    if not _commit(root, f"refs/heads/{branch}"):
        return False
    if not git_output(root, "config", "--get", _MARK.format(branch)):
        remedy = "To work on it, switch to it and start with --no-branch. Otherwise rename or delete it."
        raise RefusalError(f"The branch {branch} already exists.", remedy)
    for path, own in listed_worktrees(_git(root, "worktree", "list", "--porcelain")):
        # Not pruned here: it may be on a disk that is unplugged, with work in it.
        if own == branch and not path.is_dir():
            remedy = "If you deleted it, run `git worktree prune`. If you moved it, run `git worktree repair` in it."
            raise RefusalError(f"The worktree of {branch}, {path}, is missing.", remedy)
    return True


def _base(root: Path) -> str | None:
    """The current branch; but one package's work is not the base of the next, so from there the default branch."""
    current = current_branch(root)
    if not (current or "").startswith(f"{PREFIX}wp-"):
        return current
    heads = git_output(root, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD") or ""
    return next((name for name in (*heads.split(), "main", "master") if _commit(root, f"refs/heads/{name}")), current)


def _full_name(branch: str | None) -> str:
    return f"refs/heads/{branch}" if branch else "HEAD"


def _commit(root: Path, name: str) -> str | None:
    return (git_output(root, "rev-parse", "--quiet", "--verify", name) or "").strip() or None


def _mark(root: Path, branch: str) -> None:
    """Before the branch is made, so that one which a kill or a full disk leaves behind can be resumed."""
    _git(root, "config", _MARK.format(branch), "true")


def _discard(root: Path, branch: str, resumed: bool) -> None:
    """Remove a branch that was made a moment ago, and so holds no work."""
    if not resumed:
        git_output(root, "branch", "--delete", "--force", branch)
        if not _commit(root, f"refs/heads/{branch}"):
            git_output(root, "config", "--remove-section", f"branch.{branch}")


def _git(root: Path, *arguments: str) -> str:
    status, out, complaint = run_git(root, arguments)
    if status == NO_GIT:
        raise RefusalError("git is not installed.", "Install it, or start with --no-branch.")
    if status:
        # All of it, since a hook may have spoken too.
        words = " ".join(complaint.split()).removeprefix("fatal: ") or f"exit status {status}"
        raise RefusalError(f"`git {arguments[0]}` failed: {words.rstrip('.')}.", "Nothing was started.")
    return out.rstrip("\n")
