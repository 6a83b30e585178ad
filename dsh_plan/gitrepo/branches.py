"""A package's branch and worktree. Whatever fails, the clone is left as it was, or fit to start again."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import Action, RefusalError
from dsh_plan.gitrepo.git import NO_GIT, Git, git_output
from dsh_plan.gitrepo.pushed import MARK, PREFIX

# A file's name may have 255 bytes, and so may a whole ref on GitHub.
_LONGEST_ID = 230
# The reason for which git locks a worktree until it is checked out.
_UNFINISHED = b"initializing"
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


def first_existing(root: Path, refs: Iterable[str]) -> str | None:
    return next(filter(Git(root, _refusal).commit_of, refs), None)


def holding_all(root: Path, refs: Sequence[str]) -> str | None:
    """The one that has all the commits of the others."""
    git = Git(root, _refusal)
    return next((ref for ref in refs if all(git.is_ancestor(other, ref) for other in refs)), None)


def upstreams_of_base(root: Path, remotes: Sequence[str]) -> list[tuple[str, str]]:
    git = Git(root, _refusal)
    return _upstreams(git, _base(git), remotes)


def newest_base(root: Path, ref: str | None, remotes: Sequence[str]) -> tuple[str | None, list[str]]:
    """The ref to build on, by default the usual base, and the upstreams of that branch, which it may still be behind.

    An upstream that has all of the branch and more takes its place. None stands for a detached or unborn HEAD.
    """
    git = Git(root, _refusal)
    ref = ref or ((base := _base(git)) and f"refs/heads/{base}")
    if not ref or not ref.startswith("refs/heads/"):
        return ref, []
    upstreams = [f"refs/remotes/{remote}/{name}" for remote, name in _upstreams(git, short(ref), remotes)]
    for upstream in upstreams:
        if behind(root, ref, upstream) and git.is_ancestor(ref, upstream):
            ref = upstream
    return ref if git.commit_of(ref) else None, upstreams


def behind(root: Path, ref: str, other: str) -> int:
    """How many commits of the other it lacks; 0 if either does not exist."""
    return int(git_output(root, "rev-list", "--count", f"{ref}..{other}", "--") or 0)


def short(ref: str) -> str:
    return ref.split("/", 2)[-1]


def switch_to(root: Path, branch: str, base: str | None) -> Checkout:
    """A new branch starts from the ref `base`, or else from HEAD."""
    git = Git(root, _refusal)
    resumed, before = _may_resume(git, branch), current_branch(root)
    if resumed and before == branch:
        return Checkout(branch, root, None)
    if git.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"):
        remedy = ("Commit or stash them, or start with ", _WITH_WORKTREE, " or ", _WITH_NO_BRANCH, ".")
        raise RefusalError("The work tree has uncommitted changes.", remedy)
    commit, elsewhere = git.commit_of("HEAD"), ("--branches", "--tags", "--remotes")
    if (resumed or base) and not before and git.run("rev-list", "-1", "HEAD", "--not", *elsewhere):
        cause = f"Switching to {branch} would leave the commit {(commit or '')[:7]} behind, as it is on no branch."
        raise RefusalError(cause, ("Keep it with `git branch NAME`, or start with ", _WITH_WORKTREE, "."))
    creating = ["--create", branch, *(["--no-track", base] if base else [])]
    if not resumed:
        _mark(git, branch)
    try:
        git.run("switch", "--quiet", "--no-overwrite-ignore", *([branch] if resumed else creating))
    except RefusalError:
        # A failing post-checkout hook makes git report an error after it has switched.
        if current_branch(root) == branch:
            git.attempt("switch", "--quiet", *([before] if before else ["--detach", commit or "HEAD"]))
        _discard(git, branch, resumed)
        raise
    return Checkout(branch, root, None if resumed else short(base or before or "HEAD"))


def add_worktree(root: Path, branch: str, base: str | None) -> Checkout:
    git = Git(root, _refusal)
    resumed = _may_resume(git, branch)
    if not git.commit_of("HEAD"):
        remedy = ("Commit first, or ", Action("no-worktree"), ".")
        raise RefusalError("This repo has no commit to make a worktree from.", remedy)
    if earlier := next((path for path, own in git.worktrees()[1:] if own == branch), None):
        return Checkout(branch, earlier, None)
    folder = git.worktrees_folder() / branch.removeprefix(PREFIX)
    if os.path.lexists(folder):
        raise RefusalError(f"{folder} is in the way of the new worktree.", "Move it away, and try again.")
    if not resumed:
        _mark(git, branch)
    try:
        git.add_worktree(folder, branch, None if resumed else base or "HEAD")
    except RefusalError:
        if folder.exists():
            git.attempt("worktree", "remove", "--force", str(folder))
        _discard(git, branch, resumed)
        raise
    return Checkout(branch, folder, None if resumed else short(base or "HEAD"))


def _may_resume(git: Git, branch: str) -> bool:
    if not git.has_branch(branch):
        return False
    if not git.attempt("config", "--get", MARK.format(branch)):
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
    own_base = git.attempt("config", "--get", MARK.format(current)) or ""
    names = (*heads.split(), "main", "master", *own_base.split())
    return next((name for name in names if git.has_branch(name)), current)


def _upstreams(git: Git, branch: str | None, remotes: Sequence[str]) -> list[tuple[str, str]]:
    """The remote and the name of the branch that it follows, and of its namesake on the repo's remote.

    The two differ in a fork, and a branch that was pushed without `-u` has only the second.
    """
    if not branch:
        return []
    fields = "--format=%(upstream:remotename) %(upstream:remoteref)"
    remote, _, ref = (git.attempt("for-each-ref", fields, f"refs/heads/{branch}") or "").partition(" ")
    followed = [(remote, short(ref))] if ref.startswith("refs/heads/") and remote != "." else []
    return list(dict.fromkeys([*followed, *((name, branch) for name in remotes[:1])]))


def _mark(git: Git, branch: str) -> None:
    """Before the branch is made, so that one which a kill or a full disk leaves behind can be resumed."""
    git.run("config", MARK.format(branch), _base(git) or "HEAD")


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
