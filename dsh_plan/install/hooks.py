"""Find git's hooks folder, put the hooks into it, and take them out. Each refusal comes before the first change."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.disk import is_inside, real, write_atomically
from dsh_plan.errors import DshPlanError, RefusalError, RepoError
from dsh_plan.gitrepo.git import NO_GIT, cause_in, git_output, run_git
from dsh_plan.install.kept import are_alike, dissolve, keep, kept_folder
from dsh_plan.install.launcher import HOOKS, authorship, is_a_managers, launcher
from dsh_plan.settings.places import data_folder

# pre-commit and prek give this suffix to a hook that they replace, and go on running it.
_LEGACY_SUFFIX = ".legacy"
_PATIENCE = 60


@dataclass(frozen=True, slots=True)
class HookFolder:
    """`usual` is the folder that git would use without `core.hooksPath`.

    `is_shared`: other repos use `path` too. `is_versioned`: it is in the work tree, and git does not ignore it.
    """

    root: Path
    path: Path
    usual: Path
    is_shared: bool
    is_versioned: bool


@dataclass(frozen=True, slots=True)
class InstalledHooks:
    """`kept` are the earlier hooks, at their new paths."""

    changed: bool
    kept: list[Path]


@dataclass(frozen=True, slots=True)
class Removed:
    """`stranded` are the earlier hooks whose place another file has taken."""

    removed: list[str]
    restored: list[str]
    stranded: list[Path]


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
    return HookFolder(real(root), path, real(_named(root, "--git-common-dir") / "hooks"), is_shared, is_versioned)


def _named(root: Path, *question: str) -> Path:
    return real(root / (git_output(root, "rev-parse", *question) or "").removesuffix("\n"))


@contextmanager
def _in_turn() -> Iterator[None]:
    """A second run would take the first one's script for the user's hook. One lock serves all, as repos share hooks."""
    from filelock import FileLock, Timeout

    data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with FileLock(data_folder() / "hooks.lock", _PATIENCE):
            yield
    except Timeout:
        raise RefusalError("Another dsh-plan is changing hooks.", "Try again when it has finished.") from None


@_in_turn()
def install_hooks(hooks: Path) -> InstalledHooks:
    """Wherever it is cut short, the earlier hooks still run."""
    kept, places = kept_folder(hooks), _places(hooks)
    in_the_way = [place for place in places.values() if os.path.lexists(place) and authorship(place) == "other"]
    for place in in_the_way:
        if os.path.lexists(earlier := kept / place.name) and not are_alike(place, earlier):
            cause = f"{place} has replaced dsh-plan's hook, and the one before that is still at {earlier}."
            raise RefusalError(cause, "Delete the one that you do not want, and try again.")
    _refuse_loops(hooks)
    try:
        hooks.mkdir(parents=True, exist_ok=True)
        keep(hooks, in_the_way)
        changed = [_put(place, os.fsencode(launcher(name, sys.executable))) for name, place in places.items()]
    except OSError as error:
        with suppress(OSError):
            if all(authorship(place) == "other" for place in places.values()):
                dissolve(hooks)
        raise _cannot_change(hooks, error) from None
    return InstalledHooks(any(changed), _earlier(kept))


@_in_turn()
def uninstall_hooks(hooks: Path) -> Removed:
    kept = kept_folder(hooks)
    ours = {name: place for name, place in _places(hooks).items() if authorship(place) == "ours"}
    before = _earlier(kept)
    try:
        for name, place in ours.items():
            earlier = kept / name
            if earlier in before and (place.name == name or not is_a_managers(earlier)):
                earlier.replace(place)
            else:
                place.unlink()
        stranded = dissolve(hooks)
    except OSError as error:
        raise _cannot_change(hooks, error) from None
    return Removed(list(ours), [path.name for path in before if path not in stranded], stranded)


def place_of(hooks: Path, name: str) -> Path:
    """Where our script is or goes. pre-commit or prek may have been installed over it."""
    place, legacy = hooks / name, hooks / f"{name}{_LEGACY_SUFFIX}"
    return legacy if is_a_managers(place) and authorship(legacy) != "other" else place


def own_scripts(hooks: Path) -> dict[str, Path]:
    return {name: path for name in HOOKS if authorship(path := place_of(hooks, name)) != "other"}


def were_displaced(hooks: Path) -> bool:
    """Whether scripts of ours have left a trace, though they are gone. lefthook renames what it replaces."""
    return kept_folder(hooks).is_dir() or any(authorship(hooks / f"{name}.old") != "other" for name in HOOKS)


def _places(hooks: Path) -> dict[str, Path]:
    places = {name: place_of(hooks, name) for name in HOOKS}
    for name, place in places.items():
        if authorship(place) == "edited":
            remedy = f"Add your lines to a script at {kept_folder(hooks) / name}, delete the hook, and try again."
            raise RefusalError(f"{place} has been edited since dsh-plan wrote it.", remedy)
    return places


def _put(place: Path, script: bytes) -> bool:
    if authorship(place) == "ours" and place.read_bytes() == script and os.access(place, os.X_OK):
        return False
    # If the place is a link, writing to it would replace the file that it leads to.
    new = place.with_name(f".{place.name}.dsh-plan")
    write_atomically(new, script, 0o755)
    new.replace(place)
    return True


def _cannot_change(hooks: Path, error: OSError) -> DshPlanError:
    remedy = "Check that you may write there and in the folder above, and that the disk has room; then try again."
    return DshPlanError(f"Cannot change the hooks in {hooks}: {error.strerror}.", remedy)


def _refuse_loops(hooks: Path) -> None:
    """A link that reaches a hook by way of the folder's name would lead from the kept hook to ours, for ever."""
    for entry in sorted(hooks.iterdir()) if hooks.is_dir() else ():
        target = entry.readlink() if entry.is_symlink() else Path()
        if len(target.parts) > 1 and target.name in HOOKS and real(hooks / target.parent) == hooks:
            remedy = f"Link it by the name alone, with `ln -sf {target.name} {entry}`, and try again."
            raise RefusalError(f"{entry} is a link to {target}, which would then be dsh-plan's hook.", remedy)


def _earlier(kept: Path) -> list[Path]:
    return [kept / name for name in HOOKS if os.path.lexists(kept / name)]
