"""Which files are drafts, and which Markdown files a folder holds."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from dsh_plan.disk import MARKDOWN_SUFFIXES, MIB, decode, is_inside, read_file, real
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import visible_files
from dsh_plan.text.globs import covers, is_glob, spelled_out

CHECKLIST, STATE = "checklist.md", ".state.json"
# The state names each pair of modules, which comes to about 40 MiB for 500 with the longest slugs.
MAX_STATE_BYTES = 64 * MIB
CHECKLIST_MARK = re.compile(r"<!--\s*Written\s+by\s+dsh-plan\s+batch\s+plan\b")
# A folder that holds one of these is another work tree, or a Python environment.
_FOREIGN = (".git", "pyvenv.cfg")


class Drafts:
    """The `drafts` setting, for the work tree at `root`."""

    def __init__(self, root: Path, globs: Iterable[str]) -> None:
        self._root = real(root)
        self._globs = spelled_out(glob.replace("\\", "/") for glob in globs)
        self._parts_of = cache(self._parts_from_root)

    def __contains__(self, path: Path) -> bool:
        folders = self._parts_of(path.parts[:-1]) if _is_markdown(path) else None
        return folders is not None and any(covers(glob, "/".join([*folders, path.name])) for glob in self._globs)

    def find(self) -> list[Path]:
        """A folder that the setting names is searched even if git ignores it; the whole tree, only as git sees it."""
        found: set[Path] = set()
        for start in {self._fixed_part(glob) for glob in self._globs}:
            if is_inside(start, self._root):
                visible = visible_files(start) if start == self._root else None
                found.update([start] if start.is_file() else self._under(start) if visible is None else visible)
        return sorted(path for path in found if _is_markdown(path) and path in self and _is_own(path, self._root))

    def _parts_from_root(self, parts: tuple[str, ...]) -> tuple[str, ...] | None:
        folder = real(Path(*parts))
        return folder.relative_to(self._root).parts if folder.is_relative_to(self._root) else None

    def _under(self, folder: Path) -> Iterator[Path]:
        return markdown_under(folder, self._root)

    def _fixed_part(self, glob: str) -> Path:
        return self._root.joinpath(*takewhile(lambda part: not is_glob(part), glob.split("/")))


def markdown_under(folder: Path, root: Path) -> Iterator[Path]:
    """A link counts if it stays in the folder, or in the work tree at `root`."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _is_foreign(Path(parent, name)))
        paths = (Path(parent, name) for name in sorted(names))
        yield from (path for path in paths if _is_markdown(path) and (_is_own(path, folder) or _is_own(path, root)))


def is_checklist(path: Path) -> bool:
    """Whether `batch plan` wrote it. It is no draft."""
    if path.name != CHECKLIST or not path.is_file():
        return False
    try:
        return bool(CHECKLIST_MARK.search(decode(read_file(path), "replace")))
    except (OSError, DshPlanError):
        return False


def plan_order(folder: Path) -> list[str]:
    """The slugs of a batch's modules in the order of their source. Empty if its state is lost or damaged."""
    try:
        state = json.loads(decode(read_file(folder / STATE, MAX_STATE_BYTES)))
        return list(map(str, state.get("order") or [module["slug"] for module in state["modules"]]))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, DshPlanError):
        return []


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() in MARKDOWN_SUFFIXES


def _is_own(path: Path, folder: Path) -> bool:
    """A cloned repo may hold a link to any file on this machine, and findings quote their lines."""
    return path.is_file() and is_inside(path, folder)


def _is_foreign(folder: Path) -> bool:
    return folder.name in (".git", "node_modules") or any(os.path.lexists(folder / name) for name in _FOREIGN)
