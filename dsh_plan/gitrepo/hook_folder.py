"""Where git looks for a clone's hooks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dsh_plan.disk import is_inside, real
from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.git import NO_GIT, cause_in, git_output, run_git


@dataclass(frozen=True, slots=True)
class HookFolder:
    """`usual` is the folder that git would use without `core.hooksPath`.

    `is_shared`: other repos use `path` too. `is_versioned`: it is in the work tree, and git does not ignore it.
    """

    path: Path
    usual: Path
    is_shared: bool
    is_versioned: bool


def find_hook_folder(start: Path) -> HookFolder:
    status, top, complaint = run_git(start, ["rev-parse", "--show-toplevel"])
    if status == NO_GIT:
        raise RepoError("git is not installed.", "Install it, and put it on PATH.")
    if status:
        words = cause_in(complaint)
        cause = "This folder is not in a git repo." if "not a git repository" in words else f"No work tree: {words}."
        raise RepoError(cause, "Run it in the clone that the hooks are for.")
    root = Path(top.removesuffix("\n"))
    # This follows `core.hooksPath`, and leads from a linked worktree to the hooks that all worktrees share.
    path = _named(root, "--git-path", "hooks")
    if path == real(root) or (path.exists() and not path.is_dir()):
        raise RepoError(f"Git looks for hooks in {path}, which is no folder for them.", "Change core.hooksPath.")
    scope, _, value = (git_output(root, "config", "--show-scope", "--path", "core.hooksPath") or "").partition("\t")
    is_shared = scope in ("global", "system") and Path(value.strip()).is_absolute()
    is_versioned = is_inside(path, root) and git_output(root, "check-ignore", str(path / "pre-commit")) is None
    return HookFolder(path, real(_named(root, "--git-common-dir") / "hooks"), is_shared, is_versioned)


def _named(root: Path, *question: str) -> Path:
    return real(root / (git_output(root, "rev-parse", *question) or "").removesuffix("\n"))
