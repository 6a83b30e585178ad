"""The folder that keeps the hooks that were there before.

A hook may act on its own name, read the files beside it, or be a relative link. So it keeps its name, in a folder
that stands beside the hooks folder and has a link to everything else in it.
"""

from __future__ import annotations

import filecmp
import os
from contextlib import suppress
from pathlib import Path

from dsh_plan.disk import MIB, read_file, write_atomically
from dsh_plan.install.launcher import HOOKS, KEPT_SUFFIX, authorship

# Git does not follow a link of this name.
_COPIED = ".gitignore"


def kept_folder(hooks: Path) -> Path:
    return hooks.with_name(hooks.name + KEPT_SUFFIX)


def keep(hooks: Path, earlier: list[Path]) -> None:
    """Copy these hooks, which go on running where they are until they are replaced."""
    kept = kept_folder(hooks)
    for hook in earlier:
        kept.mkdir(exist_ok=True)
        copy = kept / hook.name
        copy.unlink(missing_ok=True)
        if hook.is_symlink():
            copy.symlink_to(hook.readlink())
        else:
            write_atomically(copy, read_file(hook, 64 * MIB), hook.stat().st_mode & 0o7777)
    if kept.is_dir():
        _link_neighbours(hooks)


def _link_neighbours(hooks: Path) -> None:
    for entry in hooks.iterdir():
        copy = kept_folder(hooks) / entry.name
        if entry.name in HOOKS or entry.suffix == ".sample" or os.path.lexists(copy):
            continue
        # Windows may refuse to make a link.
        with suppress(OSError):
            if entry.name == _COPIED:
                copy.write_bytes(read_file(entry))
            elif authorship(entry) == "other":
                copy.symlink_to(entry.readlink() if entry.is_symlink() else _way_back(entry), entry.is_dir())


def dissolve(hooks: Path) -> list[Path]:
    """Move everything back, with whatever the hooks have written there. Returns those whose place is taken."""
    kept, left = kept_folder(hooks), []
    if not kept.is_dir():
        return []
    hooks.mkdir(exist_ok=True)
    for copy in sorted(kept.iterdir()):
        entry = hooks / copy.name
        if (copy.is_symlink() and copy.readlink() == _way_back(entry)) or are_alike(copy, entry):
            copy.unlink()
        elif os.path.lexists(entry):
            left.append(copy)
        else:
            copy.rename(entry)
    if not left:
        kept.rmdir()
    return left


def are_alike(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def _way_back(entry: Path) -> Path:
    return Path("..", entry.parent.name, entry.name)
