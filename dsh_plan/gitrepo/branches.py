"""A package's branch and worktree. Whatever fails, the clone is left as it was, or fit to start again."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import Action, RefusalError
from dsh_plan.gitrepo.git import NO_GIT, Git, git_output

PREFIX = "issues/"
# A file's name may have 255 bytes, and so may a whole ref on GitHub.
_LONGEST_ID = 230
# The reason for which git locks a worktree until it is checked out.
_UNFINISHED = b"initializing"
# Set on each branch made here, which tells one that was given back from one that only has the same name.
# Its value is the branch that it was started from.
_MARK = "branch.{}.dsh-plan"
_WITH_WORKTREE, _WITH_NO_BRANCH = Action("worktree"), Action("no-branch")


@dataclass(frozen=True, slots=True)
class Checkout:
    """`base` is what the branch was made from, or None if it was there from an earlier start."""

    branch: str
    folder: Path
    base: str | None


def branch_of(package: str) -> str:
    if len(package) > _LONGEST_ID:
        import hashlib

        package = f"{package[:30].rpartition('-')[0]}-etc-{hashlib.sha256(package.encode()).hexdigest()[:8]}"
    return PREFIX + package


def current_branch(folder: Path) -> str | None:
    return (git_output(folder, "symbolic-ref", "--quiet", "HEAD") or "").strip().removeprefix("refs/heads/") or None


def last_commit_time(folder: Path, branch: str) -> int | None:
    seconds = git_output(folder, "for-each-ref", "--format=%(committerdate:unix)", f"refs/heads/{branch}")
    return int(seconds.split()[0]) if seconds else None


def switch_to(root: Path, branch: str) -> Checkout:
    git = Git(root, _refusal)
    resumed, before = _may_resume(git, branch), current_branch(root)
    if resumed and before == branch:
        return Checkout(branch, root, None)
    if git.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"):
        remedy = ("Commit or stash them, or start with ", _WITH_WORKTREE, " or ", _WITH_NO_BRANCH, ".")
        raise RefusalError("The work tree has uncommitted changes.", remedy)
    base, commit = _base(git), git.commit_of("HEAD")
    if resumed and not before and git.run("rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"):
        cause = f"Switching to {branch} would leave the commit {(commit or '')[:7]} behind, as it is on no branch."
        raise RefusalError(cause, ("Keep it with `git branch NAME`, or start with ", _WITH_WORKTREE, "."))
    creating = ["--create", branch, *(["--no-track", f"refs/heads/{base}"] if base and base != before else [])]
    if not resumed:
        _mark(git, branch, base)
    try:
        git.run("switch", "--quiet", "--no-overwrite-ignore", *([branch] if resumed else creating))
    except RefusalError:
        # A failing post-checkout hook makes git report an error after it has switched.
        if current_branch(root) == branch:
            git.attempt("switch", "--quiet", *([before] if before else ["--detach", commit or "HEAD"]))
        _discard(git, branch, resumed)
        raise
    return Checkout(branch, root, None if resumed else base or "HEAD")


def add_worktree(root: Path, branch: str) -> Checkout:
    git = Git(root, _refusal)
    resumed, base = _may_resume(git, branch), _base(git)
    if not git.commit_of("HEAD"):
        remedy = ("Commit first, or ", Action("no-worktree"), ".")
        raise RefusalError("This repo has no commit to make a worktree from.", remedy)
    if earlier := next((path for path, own in git.worktrees()[1:] if own == branch), None):
        return Checkout(branch, earlier, None)
    folder = git.worktrees_folder() / branch.removeprefix(PREFIX)
    if os.path.lexists(folder):
        raise RefusalError(f"{folder} is in the way of the new worktree.", "Move it away, and try again.")
    if not resumed:
        _mark(git, branch, base)
    try:
        git.add_worktree(folder, branch, None if resumed else f"refs/heads/{base}" if base else "HEAD")
    except RefusalError:
        if folder.exists():
            git.attempt("worktree", "remove", "--force", str(folder))
        _discard(git, branch, resumed)
        raise
    return Checkout(branch, folder, None if resumed else base or "HEAD")


def _may_resume(git: Git, branch: str) -> bool:
    if not git.has_branch(branch):
        return False
    if not git.attempt("config", "--get", _MARK.format(branch)):
        raise RefusalError(
            f"The branch {branch} already exists.",
            ("To work on it, switch to it and start with ", _WITH_NO_BRANCH, ". Otherwise rename or delete it."),
        )
    for path, own in git.worktrees()[1:]:
        # Not pruned here: it may be on a disk that is unplugged, with work in it.
        if own == branch and not path.is_dir():
            remedy = "If you deleted it, run `git worktree prune`. If you moved it, run `git worktree repair` in it."
            raise RefusalError(f"The worktree of {branch}, {path}, is missing.", remedy)
        if own == branch and (records := git.at(path).place("--absolute-git-dir")):
            _remove_if_unfinished(git, path, records)
    return True


def _remove_if_unfinished(git: Git, worktree: Path, records: Path) -> None:
    """What a killed `git worktree add` left goes, but only if it holds nothing that git cannot check out again."""
    lock, has_index = records / "locked", (records / "index").exists()
    if not lock.exists() or (has_index and lock.read_bytes().strip() != _UNFINISHED):
        return
    if not has_index:
        # Git translates the reason, and once there is an index nothing else tells.
        lock.write_bytes(_UNFINISHED)
        (records / "index.lock").unlink(missing_ok=True)
        git.at(worktree).run("read-tree", "HEAD")
    changes = git.at(worktree).run("status", "--porcelain", "--untracked-files=all", "--ignored").splitlines()
    if worktree == git.folder or any(not line.startswith(" D ") for line in changes):
        raise RefusalError(
            f"An interrupted start left only part of the files in {worktree}, and some may be yours.",
            "Save those, remove it with `git worktree remove --force --force`, and start again.",
        )
    git.run("worktree", "remove", "--force", "--force", str(worktree))


def _base(git: Git) -> str | None:
    """The current branch; but one package's work is not the base of the next, so from there the default branch."""
    current = current_branch(git.folder)
    if not (current or "").startswith(f"{PREFIX}wp-"):
        return current
    heads = git.attempt("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD") or ""
    own_base = git.attempt("config", "--get", _MARK.format(current)) or ""
    names = (*heads.split(), "main", "master", *own_base.split())
    return next((name for name in names if git.has_branch(name)), current)


def _mark(git: Git, branch: str, base: str | None) -> None:
    """Before the branch is made, so that one which a kill or a full disk leaves behind can be resumed."""
    git.run("config", _MARK.format(branch), base or "HEAD")


def _discard(git: Git, branch: str, resumed: bool) -> None:
    """Remove a branch that was made a moment ago, and so holds no work."""
    if not resumed:
        git.attempt("branch", "--delete", "--force", branch)
        if not git.has_branch(branch):
            git.attempt("config", "--remove-section", f"branch.{branch}")


def _refusal(status: int, cause: str) -> RefusalError:
    if status == NO_GIT:
        return RefusalError("git is not installed.", ("Install it, or start with ", _WITH_NO_BRANCH, "."))
    return RefusalError(cause, "Nothing was started.")
