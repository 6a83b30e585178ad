"""The files that `lint` is given: which they are, and reading one that may be huge or endless."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

from dsh_plan.disk import MAX_DRAFT_BYTES, MIB
from dsh_plan.drafts.finding import markdown_under
from dsh_plan.lint.linter import Report, lint_bytes, may_hold_block
from dsh_plan.model import Severity

STDIN = "-"
_USUAL_BYTES = 32 * 1024
_MOST_PIPED_BYTES = 64 * MIB


def by_relative_path(paths: Iterable[Path]) -> list[tuple[str, Path]]:
    return [(name, Path(name)) for name in map(os.path.relpath, paths)]


def named_files(paths: Sequence[str], root: Path) -> list[tuple[str, Path]]:
    """Each file, with its name as it was given."""
    # `./a.md` and the `a.md` that a folder gives are one file.
    first_spellings: dict[tuple[str, ...], tuple[str, Path]] = {}
    here = Path.cwd()
    for given in paths:
        path = Path(given)
        is_folder = given not in ("", STDIN) and path.is_dir()
        for file in markdown_under(path, root) if is_folder else [path]:
            parts = (here / file).parts if file.anchor else here.parts + file.parts
            first_spellings.setdefault(() if given == STDIN else parts, (str(file) if is_folder else given, file))
    return list(first_spellings.values())


def lint_stream(stream: BinaryIO, name: str, missing_block: Severity | None) -> Report:
    # Asking for the most at once would set 2 MiB aside for each file.
    head = stream.read(_USUAL_BYTES)
    if len(head) == _USUAL_BYTES:
        head += stream.read(MAX_DRAFT_BYTES + 1 - _USUAL_BYTES)
    if len(head) > MAX_DRAFT_BYTES and not missing_block:
        # Too large to lint, which matters only if there is a block somewhere in it.
        rest = iter(partial(stream.read, MAX_DRAFT_BYTES), b"")
        # A pipe or a device may have no end, and is then too large in any case.
        searched = rest if _has_end(stream) else islice(rest, _MOST_PIPED_BYTES // MAX_DRAFT_BYTES - 1)
        missing_block = "error" if may_hold_block(chain([head], searched)) or next(rest, None) else None
    return lint_bytes(head, path=name, missing_block=missing_block)


def _has_end(stream: BinaryIO) -> bool:
    return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)


def is_batch_checklist(path: Path) -> bool:
    """The one that `batch plan` writes, which is no draft. Only a file of that name pays for the import."""
    if path.name != "checklist.md":
        return False
    from dsh_plan.drafts.module_plans import is_checklist

    return is_checklist(path)
