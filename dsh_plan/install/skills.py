"""Copying the bundled agent skills into a work tree, without losing what a user has written there."""

from __future__ import annotations

import hashlib
import os
import re
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Literal

from dsh_plan.disk import decode, is_inside, real, write_atomically
from dsh_plan.errors import DshPlanError

AGENTS_FOLDER, CLAUDE_FOLDER = ".agents/skills", ".claude/skills"
_FILE = "SKILL.md"
# A copy carries its own checksum, so any later version in any clone can tell whether it was edited.
_STAMP = "<!-- Installed by dsh-plan, which upgrades this file until you edit it. Checksum: {} -->"
_STAMPED = re.compile("(.*)\n" + re.escape(_STAMP).replace(re.escape("{}"), "([0-9a-f]+)"), re.DOTALL)

SkillResult = Literal["installed", "current", "upgraded", "kept", "replaced"]


@dataclass(frozen=True, slots=True)
class InstalledSkill:
    """`kept` and `replaced` are what can become of an edited copy. `path` is from the root."""

    name: str
    path: str
    outcome: SkillResult


def bundled_skills() -> dict[str, str]:
    """Each skill's text, by name."""
    folders = sorted((files(__package__) / "bundled_skills").iterdir(), key=lambda folder: folder.name)
    return {folder.name: (folder / _FILE).read_text("utf-8") for folder in folders if (folder / _FILE).is_file()}


def install_skills(root: Path, folder: str = AGENTS_FOLDER, *, force: bool = False) -> Iterator[InstalledSkill]:
    """Every place is checked before the first is written."""
    skills = bundled_skills()
    paths = {name: f"{folder}/{name}/{_FILE}" for name in skills}
    for path in paths.values():
        _check_place(root, path)
    for name, text in skills.items():
        target = real(root / paths[name])
        outcome = _outcome(target, _plain(text), force)
        if outcome not in ("current", "kept"):
            target.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(target, _stamped(_plain(text)), _mode(target))
        yield InstalledSkill(name, paths[name], outcome)


def _check_place(root: Path, path: str) -> None:
    """A cloned repo may hold a link to anywhere, its own AGENTS.md included."""
    parts = path.split("/")
    for depth in range(1, len(parts) + 1):
        name = "/".join(parts[:depth])
        place, is_last = real(root / name), name == path
        if not is_inside(place, root):
            raise DshPlanError(f"{name} is a link that leaves the work tree.", "Remove the link, and run this again.")
        if is_last and place.name.lower() != _FILE.lower():
            raise DshPlanError(f"{name} is a link to a file that is no skill.", "Remove the link, and run this again.")
        if os.path.lexists(place) and not (place.is_file() if is_last else place.is_dir()):
            raise DshPlanError(f"{name} is not a {'file' if is_last else 'folder'}.", "Move it, and run this again.")


def _outcome(target: Path, bundled: str, force: bool) -> SkillResult:
    if not target.exists():
        return "installed"
    text = _plain(decode(target.read_bytes(), "replace"))
    stamp = _STAMPED.fullmatch(text)
    if stamp and stamp[2] == _checksum(body := _plain(stamp[1])):
        return "current" if body == bundled else "upgraded"
    if text == bundled:
        # It was copied by hand, and needs a stamp for later versions to know it.
        return "upgraded"
    return "replaced" if force else "kept"


def _plain(text: str) -> str:
    """Without what git and editors change unasked."""
    return text.replace("\r\n", "\n").rstrip()


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _stamped(text: str) -> str:
    return f"{text}\n\n{_STAMP.format(_checksum(text))}\n"


def _mode(target: Path) -> int:
    if target.exists():
        return stat.S_IMODE(target.stat().st_mode)
    # Setting the mask is the only way to read it.
    os.umask(mask := os.umask(0o077))
    return 0o666 & ~mask
