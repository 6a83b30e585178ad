"""Put the hooks into git's hooks folder, and take them out. Each refusal comes before the first change."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.disk import real, write_atomically
from dsh_plan.errors import RefusalError
from dsh_plan.hooks.kept import are_alike, dissolve, kept_folder, link_neighbours
from dsh_plan.hooks.launcher import HOOKS, MANAGER_MARK, authorship, launcher

# pre-commit and prek give this suffix to a hook that they replace, and go on running it.
_LEGACY_SUFFIX = ".legacy"


@dataclass(frozen=True, slots=True)
class Installed:
    """`kept` are the earlier hooks, at their new paths."""

    changed: bool
    kept: list[Path]


@dataclass(frozen=True, slots=True)
class Removed:
    """`stranded` are the earlier hooks whose place another file has taken."""

    removed: list[str]
    restored: list[str]
    stranded: list[Path]


def install_hooks(hooks: Path) -> Installed:
    kept, places = kept_folder(hooks), {name: _place(hooks, name) for name in HOOKS}
    in_the_way = [place for place in places.values() if os.path.lexists(place) and authorship(place) == "other"]
    for place in in_the_way:
        if os.path.lexists(earlier := kept / place.name) and not are_alike(place, earlier):
            cause = f"{place} has replaced dsh-plan's hook, and the one before that is still at {earlier}."
            raise RefusalError(cause, "Delete the one that you do not want, and try again.")
    _refuse_loops(hooks)
    hooks.mkdir(parents=True, exist_ok=True)
    if in_the_way:
        kept.mkdir(exist_ok=True)
    if kept.is_dir():
        link_neighbours(hooks)
    changed = [_put(place, os.fsencode(launcher(name, sys.executable)), kept) for name, place in places.items()]
    return Installed(any(changed), _earlier(kept))


def uninstall_hooks(hooks: Path) -> Removed:
    kept, places = kept_folder(hooks), {name: _place(hooks, name) for name in HOOKS}
    ours = {name: place for name, place in places.items() if authorship(place) == "ours"}
    before = _earlier(kept)
    for name, place in ours.items():
        earlier = kept / name
        if earlier in before and (place.name == name or not is_a_managers(earlier)):
            earlier.replace(place)
        else:
            place.unlink()
    stranded = dissolve(hooks)
    return Removed(list(ours), [path.name for path in before if path not in stranded], stranded)


def _place(hooks: Path, name: str) -> Path:
    """Where the hook is or goes. pre-commit or prek may have been installed over it."""
    place, legacy = hooks / name, hooks / f"{name}{_LEGACY_SUFFIX}"
    if is_a_managers(place) and authorship(legacy) != "other":
        place = legacy
    if authorship(place) == "edited":
        remedy = f"Move your lines to a script at {kept_folder(hooks) / name}, delete the hook, and try again."
        raise RefusalError(f"{place} has been edited since dsh-plan wrote it.", remedy)
    return place


def _put(place: Path, script: bytes, kept: Path) -> bool:
    is_ours = authorship(place) == "ours"
    if is_ours and place.read_bytes() == script and os.access(place, os.X_OK):
        return False
    moves = os.path.lexists(place) and not is_ours
    if moves:
        place.replace(kept / place.name)
    try:
        write_atomically(place, script, 0o755)
    except BaseException:
        if moves and not os.path.lexists(place):
            (kept / place.name).replace(place)
        raise
    return True


def _refuse_loops(hooks: Path) -> None:
    """A link that reaches a hook by way of the folder's name would lead from the kept hook to ours, for ever."""
    for entry in sorted(hooks.iterdir()) if hooks.is_dir() else ():
        target = entry.readlink() if entry.is_symlink() else Path()
        if len(target.parts) > 1 and target.name in HOOKS and real(hooks / target.parent) == hooks:
            remedy = f"Link it by the name alone, with `ln -sf {target.name} {entry}`, and try again."
            raise RefusalError(f"{entry} is a link to {target}, which would then be dsh-plan's hook.", remedy)


def _earlier(kept: Path) -> list[Path]:
    return [kept / name for name in HOOKS if os.path.lexists(kept / name)]


def is_a_managers(path: Path) -> bool:
    return path.is_file() and f"\n# {MANAGER_MARK}".encode() in path.read_bytes()
