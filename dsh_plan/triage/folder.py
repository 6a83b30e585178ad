"""An issue's folder, `tmp/issues/<n>`. A cloned repo may have put anything there, links included."""

from __future__ import annotations

import json
import os
from itertools import count
from pathlib import Path
from typing import NoReturn

from dsh_plan.disk import MIB, decode, is_inside, read_file, write_atomically
from dsh_plan.errors import DshPlanError, RefusalError
from dsh_plan.model import Json
from dsh_plan.triage.rules import TIERS

RECORD = "triage.json"

_IGNORE_ALL = "# Written by dsh-plan triage, to keep issue text out of commits.\n*\n"
_IGNORE_RECORDS = f"{RECORD}*"


class IssueFolder:
    """Making one checks the way to it, and writes nothing. `warnings` tell of each file passed over or moved."""

    def __init__(self, root: Path, issue: int) -> None:
        self.name = f"tmp/issues/{issue}"
        self.warnings: list[str] = []
        self._root, self._path = root, root / self.name
        for name in ("tmp", "tmp/issues", self.name):
            path, remedy = root / name, "Move it away, and run this again."
            if not is_inside(path, root):
                raise RefusalError(f"{name} is a link that leaves the work tree.", remedy)
            # Even within the tree, the .gitignore must not land in some other folder.
            if os.path.lexists(path) and (not path.is_dir() or (name == "tmp/issues" and path.is_symlink())):
                raise RefusalError(f"{name} is not a plain folder, and triage keeps its records there.", remedy)

    def notes(self, name: str) -> str | None:
        path = self._path / name
        if not os.path.lexists(path):
            return None
        if not is_inside(path, self._root) or not path.is_file():
            self.warnings.append(f"{self.name}/{name} is not a file within the work tree, and is not read.")
            return None
        data = read_file(path)
        try:
            return decode(data)
        except UnicodeDecodeError:
            self.warnings.append(f"{self.name}/{name} is not UTF-8, and may be misread. Save it as UTF-8.")
            return decode(data, "replace")

    def records(self) -> list[Json]:
        """Oldest first. A damaged or huge file has none."""
        path = self._path / RECORD
        if path.is_symlink() or not path.is_file():
            return []
        try:
            last = json.loads(decode(read_file(path, 16 * MIB)), parse_constant=_refuse)
        except (ValueError, RecursionError, DshPlanError):
            return []
        history = last.pop("history", []) if isinstance(last, dict) else None
        is_sound = isinstance(history, list) and all(isinstance(one, dict) for one in history)
        return [*(history or []), last] if is_sound and last.get("tier") in TIERS else []

    def write(self, record: Json) -> None:
        """The record must hold all of `records` as its history."""
        text = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        try:
            self._path.mkdir(parents=True, exist_ok=True)
            self._keep_out_of_commits()
            if not record["history"]:
                self._set_aside(self._path / RECORD, "cannot be read as a record")
            write_atomically(self._path / RECORD, text.encode(errors="backslashreplace"))
        except OSError as error:
            cause = f"Cannot write {self.name}/{RECORD}: {error.strerror}."
            raise RefusalError(cause, "Nothing was recorded. Fix that, and run this again.") from None

    def _keep_out_of_commits(self) -> None:
        path = self._path.parent / ".gitignore"
        if path.is_symlink() or not path.is_file():
            self._set_aside(path, "is not a plain file")
            write_atomically(path, _IGNORE_ALL, 0o644)
        # Git reads no UTF-16, which is what PowerShell writes.
        elif not {"*", _IGNORE_RECORDS} & set(read_file(path).decode("utf-8-sig", "replace").splitlines()):
            with path.open("ab") as file:
                file.write(f"\n{_IGNORE_RECORDS}\n".encode())

    def _set_aside(self, path: Path, fault: str) -> None:
        if os.path.lexists(path):
            names = (path.with_name(f"{path.name}.damaged-{number}") for number in count(1))
            aside = path.rename(next(name for name in names if not os.path.lexists(name)))
            self.warnings.append(f"{path.relative_to(self._root).as_posix()} {fault}. It is kept as {aside.name}.")


def _refuse(constant: str) -> NoReturn:
    raise ValueError(constant)
