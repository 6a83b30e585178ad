"""Issues whose files were in the repo when they were filed, and are gone rather than moved."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache
from pathlib import PurePosixPath

from dsh_plan.backlog import Issue
from dsh_plan.groom.findings import Lead, closing
from dsh_plan.groom.trunk import Trunk, TrunkCommit
from dsh_plan.text.mentions import Tree
from dsh_plan.text.wording import listed, quoted

_NAME = re.compile(r"[\w.+@-]*\w")
_PATH = re.compile(r"(?<![\w./@-])(?:\./)?(([\w.@-]+)/[\w./@-]*\.[a-z]\w*)")
_WHOLE_FOLDER = re.compile(r"(?:/\*\*?)+\Z")
_MOST_CHARACTERS = 20_000
_MOST_OF_A_FOLDER = 40
# A name or a line that this many files have, such as `index.js` or a licence, says nothing of where one went.
_COMMON = 3
_SHORTEST_LINE = 20
# The share of a file's lines, or of a folder's files, that makes it a move.
_MOVED_SHARE = 0.3

Deletions = Mapping[str, tuple[TrunkCommit, str]]


def obsolete(trunk: Trunk, issues: Iterable[Issue], slug: str, since: str) -> Iterator[Lead]:
    """The `issues` come with their bodies, and are read only if some file is gone."""
    present = trunk.paths()
    deleted = {path: one for path, one in trunk.deletions(since).items() if path not in present}
    under = _gone_under(deleted, present)
    names, tree = (
        {name for path in under for name in _NAME.findall(path.rpartition("/")[2])},
        Tree([*present, *deleted]),
    )
    suspects: dict[int, list[str]] = {}
    for issue in issues if deleted else ():
        text = f"{issue.title}\n{issue.body[:_MOST_CHARACTERS]}"
        found = {} if names.isdisjoint(_NAME.findall(text)) else tree.named_in(text, slug)
        named = {_WHOLE_FOLDER.sub("", path): typed for path, typed in found.items()}
        if not any(_stands_out(typed, issue.title, text) for typed in named.values()):
            continue
        # An issue that names a file which had gone already is about something else, such as bringing it back.
        if not all(path in under and deleted[under[path][0]][0].at >= issue.created_at for path in named):
            continue
        asks_for_a_file = any(tree.is_folder(top) and path not in named for path, top in _PATH.findall(text))
        if not asks_for_a_file and not trunk.lacked(named, issue.created_at):
            suspects[issue.number] = list(named)
    moved = _moved(
        trunk, {file for paths in suspects.values() for one in paths for file in under[one]}, deleted, present
    )
    for number, paths in suspects.items():
        if all(len(moved.intersection(under[path])) < _MOVED_SHARE * len(under[path]) for path in paths):
            last = max((deleted[under[path][0]][0] for path in paths), key=lambda change: (change.at, change.name))
            what = f"{listed([quoted(path) for path in paths], most=2)} {'was' if len(paths) == 1 else 'were'}"
            evidence = f"{what} deleted by commit {last.short} on {last.at[:10]}, and it names no other file."
            action = closing(f"The files that this is about were deleted in {last.name[:12]}.")
            yield Lead("obsolete", number, evidence, last.name, action)


def _stands_out(typed: str, title: str, text: str) -> bool:
    """A bare name in passing, such as `./build.sh` among the steps to reproduce, is not what an issue is about."""
    return typed in title or "/" in typed.removeprefix("./") or (f"`{typed}`" in text and not typed.startswith("./"))


def _gone_under(deleted: Deletions, present: Collection[str]) -> dict[str, list[str]]:
    """Each file and folder that is gone, with the files that were last in it, latest first."""
    folders = {str(folder) for parent in {PurePosixPath(path).parent for path in present} for folder in _up(parent)}
    under = defaultdict[str, list[str]](list)
    for path in deleted:
        for name in map(str, _up(PurePosixPath(path))):
            if name not in folders and name not in present and len(under[name]) < _MOST_OF_A_FOLDER:
                under[name].append(path)
    return dict(under)


def _up(path: PurePosixPath) -> tuple[PurePosixPath, ...]:
    return path, *path.parents


def _moved(trunk: Trunk, files: Collection[str], deleted: Deletions, present: Collection[str]) -> set[str]:
    """Those that live on: renamed, under the same name elsewhere, in another language, or inside other files."""
    renames = cache(trunk.renames)
    namesakes = Counter(path.rpartition("/")[2] for path in present)
    stems = {PurePosixPath(path).with_suffix("") for path in present}

    def lives_on(path: str) -> bool:
        seen = set()
        while path in deleted and path not in seen:
            seen.add(path)
            stem = PurePosixPath(path).with_suffix("")
            if 0 < namesakes[path.rpartition("/")[2]] < _COMMON or stem in stems:
                return True
            path = renames(deleted[path][0]).get(path, path)
        return path in present

    moved = set(filter(lives_on, files))
    return moved | _absorbed(trunk, {path: deleted[path][1] for path in files if path not in moved})


def _absorbed(trunk: Trunk, blobs: Mapping[str, str]) -> set[str]:
    if not blobs:
        return set()
    old = {blob: _lines(content) for blob, content in trunk.contents(trunk.at_hand(set(blobs.values())))}
    wanted, holders = set().union(*old.values()), Counter[bytes]()
    current = {blob for blob in trunk.files(trunk.tip).values() if blob}
    for _, content in trunk.contents(sorted(current)):
        holders.update(wanted & _lines(content))

    def is_absorbed(blob: str) -> bool:
        # Of a blob that the clone lacks, nothing can be ruled out.
        if blob not in old or (old[blob] and blob in current):
            return True
        own = [line for line in old[blob] if holders[line] < _COMMON]
        return bool(own) and sum(holders[line] > 0 for line in own) >= _MOVED_SHARE * len(own)

    return {path for path, blob in blobs.items() if is_absorbed(blob)}


def _lines(content: bytes | None) -> set[bytes]:
    return {line for line in map(bytes.strip, (content or b"").split(b"\n")) if len(line) >= _SHORTEST_LINE}
