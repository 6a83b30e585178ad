"""A package's branch and worktree. Whatever fails, the clone is left as it was, or fit to start again."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.errors import Action, RefusalError
from dsh_plan.gitrepo.git import NO_GIT, git_output, run_git

PREFIX = "issues/"
# A file's name may have 255 bytes, and so may a whole ref on GitHub.
_LONGEST_ID = 230
# The reason for which git locks a worktree until it is checked out.
_UNFINISHED = b"initializing"
# Set on each branch made here, which tells one that was given back from one that only has the same name.
# Its value is the branch that it was started from.
_MARK = "branch.{}.dsh-plan"
_WITH_WORKTREE, _WITH_NO_BRANCH = Action("worktree"), Action("no-branch")
_WORKTREE = re.compile(r"^worktree (.+)\n(?:HEAD .+\n)?(?:branch refs/heads/(.+)\n)?", re.MULTILINE)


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
    seconds = (
        git_output(folder, "for-each-ref", "--format=%(committerdate:unix)", f"refs/heads/{branch}") or ""
    ).split()
    return int(seconds[0]) if seconds else None


def switch_to(root: Path, branch: str) -> Checkout:
    resumed, before = _may_resume(root, branch), current_branch(root)
    if resumed and before == branch:
        return Checkout(branch, root, None)
    if _git(root, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty"):
        remedy = ("Commit or stash them, or start with ", _WITH_WORKTREE, " or ", _WITH_NO_BRANCH, ".")
        raise RefusalError("The work tree has uncommitted changes.", remedy)
    base, commit = _base(root), _commit(root, "HEAD")
    if resumed and not before and _git(root, "rev-list", "-1", "HEAD", "--not", "--branches", "--tags", "--remotes"):
        cause = f"Switching to {branch} would leave the commit {(commit or '')[:7]} behind, as it is on no branch."
        raise RefusalError(cause, ("Keep it with `git branch NAME`, or start with ", _WITH_WORKTREE, "."))
    creating = ["--create", branch, *(["--no-track", f"refs/heads/{base}"] if base and base != before else [])]
    if not resumed:
        _mark(root, branch, base)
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
    resumed, base = _may_resume(root, branch), _base(root)
    if not _commit(root, "HEAD"):
        remedy = ("Commit first, or ", Action("no-worktree"), ".")
        raise RefusalError("This repo has no commit to make a worktree from.", remedy)
    (main, _), *linked = listed_worktrees(_git(root, "worktree", "list", "--porcelain"))
    if earlier := next((path for path, own in linked if own == branch), None):
        return Checkout(branch, earlier, None)
    folder = _worktrees_folder(root, main if root in dict(linked) else root) / branch.removeprefix(PREFIX)
    if os.path.lexists(folder):
        raise RefusalError(f"{folder} is in the way of the new worktree.", "Move it away, and try again.")
    source = [str(folder), branch] if resumed else ["--no-track", "-b", branch, str(folder), _full_name(base)]
    if not resumed:
        _mark(root, branch, base)
    try:
        _git(root, "worktree", "add", "--quiet", *source)
    except RefusalError:
        if folder.exists():
            git_output(root, "worktree", "remove", "--force", str(folder))
        _discard(root, branch, resumed)
        raise
    return Checkout(branch, folder, None if resumed else base or "HEAD")


def _worktrees_folder(root: Path, main: Path) -> Path:
    """Beside the main work tree, or beside a submodule's outermost project, so that nothing is written into either."""
    # For a submodule, git lists its folder in `.git` as the main work tree.
    top = main = _place(main, "--show-toplevel") or (root if ".git" in main.parts else main)
    while outer := _place(top, "--show-superproject-working-tree"):
        top = outer
    return top.with_name(f"{top.name}.worktrees") / main.relative_to(top)


def _place(folder: Path, flag: str) -> Path | None:
    name = (git_output(folder, "rev-parse", flag) or "").removesuffix("\n")
    return Path(name) if name else None


def _may_resume(root: Path, branch: str) -> bool:
    if not _commit(root, f"refs/heads/{branch}"):
        return False
    if not git_output(root, "config", "--get", _MARK.format(branch)):
        raise RefusalError(
            f"The branch {branch} already exists.",
            ("To work on it, switch to it and start with ", _WITH_NO_BRANCH, ". Otherwise rename or delete it."),
        )
    for path, own in listed_worktrees(_git(root, "worktree", "list", "--porcelain"))[1:]:
        # Not pruned here: it may be on a disk that is unplugged, with work in it.
        if own == branch and not path.is_dir():
            remedy = "If you deleted it, run `git worktree prune`. If you moved it, run `git worktree repair` in it."
            raise RefusalError(f"The worktree of {branch}, {path}, is missing.", remedy)
        if own == branch and (records := _place(path, "--absolute-git-dir")):
            _remove_if_unfinished(root, path, records)
    return True


def _remove_if_unfinished(root: Path, worktree: Path, records: Path) -> None:
    """What a killed `git worktree add` left goes, but only if it holds nothing that git cannot check out again."""
    lock, has_index = records / "locked", (records / "index").exists()
    if not lock.exists() or (has_index and lock.read_bytes().strip() != _UNFINISHED):
        return
    if not has_index:
        # Git translates the reason, and once there is an index nothing else tells.
        lock.write_bytes(_UNFINISHED)
        (records / "index.lock").unlink(missing_ok=True)
        _git(worktree, "read-tree", "HEAD")
    changes = _git(worktree, "status", "--porcelain", "--untracked-files=all", "--ignored").splitlines()
    if worktree == root or any(not line.startswith(" D ") for line in changes):
        raise RefusalError(
            f"An interrupted start left only part of the files in {worktree}, and some may be yours.",
            "Save those, remove it with `git worktree remove --force --force`, and start again.",
        )
    _git(root, "worktree", "remove", "--force", "--force", str(worktree))


def _base(root: Path) -> str | None:
    """The current branch; but one package's work is not the base of the next, so from there the default branch."""
    current = current_branch(root)
    if not (current or "").startswith(f"{PREFIX}wp-"):
        return current
    heads = git_output(root, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD") or ""
    own_base = git_output(root, "config", "--get", _MARK.format(current)) or ""
    names = (*heads.split(), "main", "master", *own_base.split())
    return next((name for name in names if _commit(root, f"refs/heads/{name}")), current)


def _full_name(branch: str | None) -> str:
    return f"refs/heads/{branch}" if branch else "HEAD"


def _commit(root: Path, name: str) -> str | None:
    return (git_output(root, "rev-parse", "--quiet", "--verify", name) or "").strip() or None


def _mark(root: Path, branch: str, base: str | None) -> None:
    """Before the branch is made, so that one which a kill or a full disk leaves behind can be resumed."""
    _git(root, "config", _MARK.format(branch), base or "HEAD")


def _discard(root: Path, branch: str, resumed: bool) -> None:
    """Remove a branch that was made a moment ago, and so holds no work."""
    if not resumed:
        git_output(root, "branch", "--delete", "--force", branch)
        if not _commit(root, f"refs/heads/{branch}"):
            git_output(root, "config", "--remove-section", f"branch.{branch}")


def _git(root: Path, *arguments: str) -> str:
    status, out, complaint = run_git(root, arguments)
    if status == NO_GIT:
        raise RefusalError("git is not installed.", ("Install it, or start with ", _WITH_NO_BRANCH, "."))
    if status:
        # All of it, since a hook may have spoken too.
        words = " ".join(complaint.split()).removeprefix("fatal: ") or f"exit status {status}"
        raise RefusalError(f"`git {arguments[0]}` failed: {words.rstrip('.')}.", "Nothing was started.")
    return out.rstrip("\n")
