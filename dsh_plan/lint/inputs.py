"""What is to be linted: files, standard input or staged contents, each with the settings of its work tree."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from dsh_plan.disk import MAX_DRAFT_BYTES, MIB, absolute, links_out, real
from dsh_plan.drafts.finding import Drafts, is_checklist, markdown_under
from dsh_plan.gitrepo.git import find_root
from dsh_plan.lint.linter import LEVELS, Report, lint_bytes, may_hold_block
from dsh_plan.model import Json, Severity
from dsh_plan.schemas import schema
from dsh_plan.settings.layers import Settings, read_settings

STDIN = "-"
_USUAL_BYTES = 32 * 1024
_MOST_PIPED_BYTES = 64 * MIB


class WorkTree:
    """A work tree's settings, as far as the linter uses them."""

    def __init__(self, root: Path, settings: Settings | None = None) -> None:
        self.root, self.settings = root, settings or read_settings(root)
        # Checking the settings costs the import of jsonschema, which a commit with no block in it should not pay.
        self.values = (self.settings if _look_usable(self.settings.values) else self.settings.checked()).values
        self.drafts = Drafts(root, self.values["drafts"])


class Input(NamedTuple):
    """`name` is the path as findings show it. With no `content`, the file at `path` is read."""

    name: str
    path: Path
    tree: WorkTree
    content: bytes | BinaryIO | None

    def read(self, require_block: bool) -> tuple[Report, bool]:
        """The block and its errors, and whether this is a draft. Raises `OSError`."""
        is_draft = self.path in self.tree.drafts
        level = "error" if require_block else self.tree.values["rules"]["missing-block"] if is_draft else "off"
        if LEVELS[level] or not is_draft:
            return self._report(LEVELS[level]), is_draft
        # A draft is read even if it needs no block, since more can be wrong with it.
        report = self._report("warning")
        return replace(report, findings=tuple(one for one in report.findings if one.rule != "missing-block")), True

    def _report(self, missing_block: Severity | None) -> Report:
        if isinstance(self.content, bytes):
            return lint_bytes(self.content, path=self.name, missing_block=missing_block)
        with nullcontext(self.content) if self.content else self.path.open("rb") as stream:
            return _lint_stream(stream, self.name, missing_block)


def staged_inputs(contents: Iterable[tuple[str, bytes]], here: WorkTree) -> Iterator[Input]:
    """Contents, as if they stood at their paths."""
    return (Input(name, Path(name), here, data) for name, data in contents if not is_checklist(Path(name)))


def named_inputs(
    paths: Sequence[str], stdin: BinaryIO | None, here: WorkTree, refuse: Callable[[str], None]
) -> Iterator[Input]:
    """Files, folders and `-`; or, with no path, the drafts. `refuse` is told of each file that may not be read."""
    clone = find_root(here.root)
    # Most files share a folder, so what is asked of a folder is asked once.
    tree_at = cache(lambda root: here if root in (None, here.root) else WorkTree(root))
    tree_of = cache(lambda folder: tree_at(find_root(Path(*folder))))
    is_behind_link = cache(lambda folder: real(place := absolute(Path(*folder))) != place)
    for name, path in _named_files(paths, here.root) if paths else _drafts(here):
        folder = path.parts[:-1]
        may_link = is_behind_link(folder) or ".." in path.parts or os.path.islink(path)  # noqa: PTH114
        if clone and may_link and links_out(path, clone):
            refuse(f"{name} is behind a link that leads out of the work tree. Lint it by its real path.")
        elif not is_checklist(path):
            yield Input(name, path, tree_of(folder), stdin if name == STDIN else None)


def _drafts(tree: WorkTree) -> list[tuple[str, Path]]:
    tree.settings.checked()
    return [(name, Path(name)) for name in map(os.path.relpath, tree.drafts.find())]


def _named_files(paths: Sequence[str], root: Path) -> list[tuple[str, Path]]:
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


def _lint_stream(stream: BinaryIO, name: str, missing_block: Severity | None) -> Report:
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


def _look_usable(values: Json) -> bool:
    drafts, rules = values["drafts"], values["rules"]
    are_settings = values.keys() <= schema("config")["properties"].keys()
    are_globs = isinstance(drafts, list) and all(isinstance(glob, str) and glob for glob in drafts)
    return are_settings and are_globs and isinstance(rules, dict) and str(rules["missing-block"]) in LEVELS
