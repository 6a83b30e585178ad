"""Where git looks for a clone's hooks."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from dsh_plan.disk import is_inside, real
from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.worktree import git_output, run_git


@dataclass(frozen=True, slots=True)
class HookFolder:
    """`is_shared`: other repos use it too. `is_versioned`: it is in the work tree, and git does not ignore it."""

    path: Path
    is_shared: bool
    is_versioned: bool


def find_hook_folder(start: Path) -> HookFolder:
    status, top, complaint = run_git(start, ["rev-parse", "--show-toplevel"])
    if status:
        words = complaint.partition("\n")[0].removeprefix("fatal: ").rstrip(".")
        cause = "This folder is not in a git repo." if "not a git repository" in words else f"No work tree: {words}."
        raise RepoError(cause, "Run it in the clone that the hooks are for.")
    root = Path(top.removesuffix("\n"))
    # This follows `core.hooksPath`, and leads from a linked worktree to the hooks that all worktrees share.
    named = (git_output(root, "rev-parse", "--git-path", "hooks") or "").removesuffix("\n")
    path = real(root / named)
    if path == real(root) or (path.exists() and not path.is_dir()):
        raise RepoError(f"Git looks for hooks in {path}, which is no folder for them.", "Change core.hooksPath.")
    scope, _, value = (git_output(root, "config", "--show-scope", "--path", "core.hooksPath") or "").partition("\t")
    is_shared = scope in ("global", "system") and Path(value.strip()).is_absolute()
    is_versioned = is_inside(path, root) and git_output(root, "check-ignore", str(path / "pre-commit")) is None
    return HookFolder(path, is_shared, is_versioned)
