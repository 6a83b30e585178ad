"""A `plans/` folder on disk, read and written. The plans are the record; the state only sums them up."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from dsh_plan.batch.plan_file import ModulePlan, plan_of
from dsh_plan.batch.records import STDIN, BatchError
from dsh_plan.disk import decode, links_out, read_file, real, write_atomically
from dsh_plan.drafts.files import create_file, read_plan, read_text
from dsh_plan.drafts.finding import CHECKLIST, MAX_STATE_BYTES, STATE, is_checklist
from dsh_plan.drafts.records import DraftError, parse_name
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.text.wording import listed

PLANS, SPLIT = "plans", ".modules.json"


@dataclass(frozen=True, slots=True)
class Folder:
    """`plans` has each module's latest revision. `source` is a file's name, `-`, or None before the first run."""

    path: Path
    source: str | None = None
    plans: dict[str, ModulePlan] = field(default_factory=dict)
    state: Json = field(default_factory=dict)
    warnings: tuple[str, ...] = ()

    def beside(self, name: str) -> Path:
        return Path(os.path.normpath(self.path / ".." / name))

    def checklist(self, source: str) -> Path:
        return self.path / CHECKLIST if source == STDIN else self.beside(CHECKLIST)

    def own(self, path: Path) -> Path:
        """The path, unless it is a link that leads away: a cloned repo may hold one to any file on this machine."""
        base = self.beside(".")
        if links_out(real(path.parent) / path.name, find_root(base) or real(base)):
            raise BatchError(f"{path} is a link that leaves the work tree.", "Remove the link.")
        return path


def read_folder(path: Path) -> Folder:
    """Raises `BatchError` or `DraftError` where the lineage of a module is in doubt."""
    empty = Folder(path)
    if not os.path.lexists(empty.own(path)):
        return empty
    if not path.is_dir():
        raise BatchError(f"{path} is not a folder, and the plans belong there.", "Move it away.")
    state, damage = _state(empty.own(path / STATE))
    files, foreign = {}, []
    try:
        for one in sorted(path.glob("*.md"), key=lambda one: parse_name(one.name)):
            if one.name.startswith(".") or is_checklist(empty.own(one)):
                continue
            if not one.name.isascii() and sys.getfilesystemencoding() == "ascii":
                raise BatchError(f"This locale cannot read the name of {one}.", "Set PYTHONUTF8=1.")
            if file := read_plan(read_text(one), str(one)):
                files[file.lineage.slug] = file
            else:
                foreign.append(one)
    except DraftError as error:
        raise BatchError(f"{damage}, and cannot be rebuilt.\n{error}" if damage else str(error)) from None
    recorded = {module["slug"] for module in state.get("modules", ())}
    for one in foreign:
        slug, revision = parse_name(one.name)
        is_replaced = slug in files and files[slug].lineage.rev > revision
        if not is_replaced and (revision or slug in recorded or (damage and slug.lower() != "readme")):
            cause = f'{one} has no "batch" front matter, so its lineage is unknown.'
            raise BatchError(
                f"{damage}, and cannot be rebuilt: {cause}" if damage else cause, "Restore it, or move it."
            )
    if damage and not files:
        raise BatchError(f"{damage}, and there are no plans to rebuild it from.", "Restore it, or delete it.")
    sources = sorted({file.lineage.source for file in files.values()})
    if len(sources) > 1:
        raise BatchError(f"{path} mixes plans from {listed(sources)}.", "Give each source a folder of its own.")
    source = sources[0] if sources else state.get("requirement_source")
    warnings = (f"{damage}, so the plans are read without it.",) if damage else ()
    return Folder(path, source, {slug: plan_of(file) for slug, file in files.items()}, state, warnings)


def _state(path: Path) -> tuple[Json, str]:
    """The state; or nothing, and what is wrong with it."""
    if not os.path.lexists(path):
        return {}, ""
    try:
        state = json.loads(decode(read_file(path, MAX_STATE_BYTES)))
        names = [state["requirement_source"], *(module["slug"] for module in state["modules"])]
        names += state.get("checklist_lines", [])
        if all(isinstance(name, str) and name and Path(name).name == name for name in names):
            return state, ""
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        pass
    return {}, f"The state {path} is damaged"


def write_all(folder: Path, texts: Mapping[Path, str], new: Collection[Path]) -> None:
    """In their order. A `new` file never takes another's place. After a failure or Ctrl-C, all is put back."""
    earlier = {path: read_file(path, MAX_STATE_BYTES) for path in texts if path not in new and path.exists()}
    is_new_folder, path, done = not folder.exists(), folder, []
    try:
        folder.mkdir(exist_ok=True)
        mode = folder.stat().st_mode & 0o666
        for path, text in texts.items():
            if path in new:
                done += [path] if _create(path, text, mode) else []
            elif earlier.get(path) != text.encode():
                write_atomically(path, text, _mode(path) if path in earlier else mode)
                done.append(path)
    except BaseException as error:
        with suppress(OSError):
            for one in done:
                if one in earlier:
                    write_atomically(one, earlier[one], _mode(one))
                else:
                    real(one).unlink()
            if is_new_folder:
                folder.rmdir()
        if isinstance(error, OSError):
            raise BatchError(f"Cannot write {path}: {error.strerror}.", "Nothing was changed.") from None
        raise


def holds(path: Path, text: str) -> bool:
    """Whether the file is just this text, as when a second run at the same moment has got there first."""
    return not path.is_symlink() and path.is_file() and read_file(path) == text.encode()


def _create(path: Path, text: str, mode: int) -> bool:
    """False if it is there already."""
    try:
        create_file(path, text, mode)
    except OSError:
        if holds(path, text):
            return False
        raise
    return True


def _mode(path: Path) -> int:
    return path.stat().st_mode & 0o777
