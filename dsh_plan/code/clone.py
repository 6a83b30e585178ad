"""What the index reads from a clone, and which files it leaves out. Nothing here makes git fetch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from dsh_plan.block.locate import MAX_BLOCK_BYTES
from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.remotes import bytes_from_git

MOST_COMMITS = 50_000
LARGEST_FILE = 1_000_000

_BYTES_AT_ONCE = 8_000_000
# Git before 2.45 ignores the first. The second allows no protocol, so a fetch that did start could reach nothing.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Left to itself, git maps whole packs, and so takes as much memory as the history is large.
_FRUGAL = ("-c", "core.packedGitWindowSize=8m", "-c", "core.packedGitLimit=64m", "-c", "core.deltaBaseCacheLimit=32m")
_ATTRIBUTES = ("linguist-generated", "linguist-vendored", "binary")
_NOT_WRITTEN_HERE = re.compile(
    r"(?:^|/)(?:node_modules|bower_components|vendor(?:ed)?|third[-_]?party|3rdparty|site-packages|Pods|\.yarn"
    r"|dist|_*generated_*|__snapshots__)/"
    r"|(?:[-.]lock\.(?:json|ya?ml)|(?:^|/)go\.sum|[-.]min\.(?:js|css)|\.(?:js|css)\.map|_pb2(?:_grpc)?\.pyi?"
    r"|\.pb\.(?:go|cc|h)|[._]generated\.\w+|\.(?:lock|snap|png|jpe?g|gif|ico|icns|bmp|webp|avif|svg|pdf|zip|gz|xz|bz2"
    r"|tgz|7z|jar|whl|exe|dll|so|dylib|[ao]|bin|class|pyc|wasm|ttf|otf|eot|woff2?|mp[34]|wav|ogg|mov|webm|sqlite3?))$",
    re.IGNORECASE,
)
_MADE_BY_A_PROGRAM = re.compile(
    rb"\Aversion https://git-lfs|^[^\w\n]{1,20}(?:@generated|(?:code |(?:this )?file (?:is |was |has been )?)?"
    rb"(?:auto(?:matically)?[- ]?generated\b|generated\b[^\n]{0,200}\n?[^\n]{0,200}do not (?:edit|modify))"
    rb"|this file (?:is|was|has been) (?:automatically )?@?generated|do not (?:edit|modify)\b[^\n]{0,200}generated)",
    re.IGNORECASE | re.MULTILINE,
)
_MINIFIED_LINE = 2000
_DRAFT = re.compile(rb"^<!-- dsh-plan\s[^<]*-->\s*\Z", re.MULTILINE)
# These repeat the words of issues, or change with everything, so their text and history would match any issue.
_BY_PATH_ALONE = re.compile(
    r"(?:^|/)(?:(?:change_?log|changes|history|news)(?:\.(?:md|rst|txt|adoc))?$|(?:issue|pull_request)_template)"
    r"|\.(?:pot?|xlf|xliff|[ct]sv)$|(?:^|/)(?:locales?|translations)/[^/]+_[a-z]{2,3}(?:[_@]\w+)?\.ts$",
    re.IGNORECASE,
)
_LATEST_TIME = 2**32


@dataclass(frozen=True, slots=True)
class Commit:
    name: str
    time: int
    message: bytes
    paths: list[str]


@dataclass(frozen=True, slots=True)
class Head:
    """`shallow` says where a shallow clone's history ends, which a fetch may change."""

    commit: str
    shallow: bytes


def commit_time(printed: str | bytes) -> int:
    """A commit may have no time, or one too large for a date."""
    return min(int(printed or 0), _LATEST_TIME)


def is_handwritten(content: bytes) -> bool:
    """Neither binary, generated nor minified; nor the draft of an issue, which would match that issue best."""
    if b"\0" in content[:8000] or len(content) > _MINIFIED_LINE * (content.count(b"\n") + 1):
        return False
    return not _MADE_BY_A_PROGRAM.search(content[:1000]) and not _DRAFT.search(content[-MAX_BLOCK_BYTES:])


class CloneReader:
    """Objects are named by their ids. Each method raises `RepoError` if git fails."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def head(self) -> Head:
        *shallow, commit = self._git("rev-parse", "--git-path", "shallow", "HEAD^{commit}", "--").splitlines()[:-1]
        ends = self.root / _text(b"\n".join(shallow))
        return Head(commit.decode(), ends.read_bytes() if ends.is_file() else b"")

    def files(self, head: Head) -> dict[str, str | None]:
        """The blob of each file that may be offered, or None if it is not to be read or the clone lacks it."""
        tree = f"{head.commit}^{{tree}}"
        listing = self._git("rev-list", "--objects", "--no-object-names", "--missing=allow-any", tree)
        at_hand = set(listing.decode().split())
        ignored = set(self._entries("ls-files", "-z", "--cached", "--ignored", "--exclude-standard"))
        files: dict[str, str | None] = {}
        for entry in self._entries("ls-tree", "-z", "-r", "--full-tree", tree):
            about, _, path = entry.partition("\t")
            mode, _, blob = about.split()
            is_plain = mode.startswith("100") and "\ufffd" not in path
            if is_plain and path not in ignored and not _NOT_WRITTEN_HERE.search(path):
                files[path] = blob if blob in at_hand else None
        # Outside a sparse checkout, even a .gitattributes would have to be fetched.
        asked = "".join(f"{path}\0" for path, blob in files.items() if blob)
        marks = self._entries("check-attr", "-z", "--stdin", *_ATTRIBUTES, given=asked)
        marked = {path for path, value in zip(marks[::3], marks[2::3], strict=True) if value in ("set", "true")}
        return {path: None if _BY_PATH_ALONE.search(path) else files[path] for path in files if path not in marked}

    def contents(self, blobs: Sequence[str]) -> Iterator[tuple[str, bytes | None]]:
        """None for one that is too large. Only a few megabytes are held at a time."""
        sizes = self._git("cat-file", "--batch-check=%(objectsize)", "--buffer", given=_lines(blobs)).split()
        some: list[tuple[str, int]] = []
        held = 0
        for blob, size in zip(blobs, map(int, sizes), strict=True):
            if size > LARGEST_FILE:
                yield blob, None
                continue
            some.append((blob, size))
            if (held := held + size) > _BYTES_AT_ONCE:
                yield from self._read(some)
                some, held = [], 0
        yield from self._read(some)

    def history(self, head: Head) -> list[str]:
        """The latest commits, newest first, less the merges. A treeless clone cannot tell what they changed."""
        if re.search(rb"(?im)^remote\..*\.partialclonefilter=.*(?:tree|object):", self._git("config", "--list")):
            return []
        names = self._git("rev-list", "--no-merges", f"--max-count={MOST_COMMITS}", head.commit, "--").split()
        # What a shallow clone's last commits changed is not known until it is deepened.
        unknown = set(head.shallow.split())
        return [name.decode() for name in names if name not in unknown]

    def commits(self, names: Sequence[str]) -> Iterator[Commit]:
        """One with no parent has no paths."""
        # To find renames, git would read the blobs.
        options = ("--stdin", "--always", "-r", "-z", "--name-only", "--no-renames", "--encoding=UTF-8")
        log = self._git("diff-tree", *options, "--format=%x00%H %ct %B", given=_lines(names))
        for entry in log[1:].split(b"\0\0"):
            about, _, paths = entry.partition(b"\0")
            name, time, message = about.split(b" ", 2)
            changed = _text(paths.removeprefix(b"\n")).split("\0")
            telling = [path for path in changed if path and not _BY_PATH_ALONE.search(path)]
            yield Commit(name.decode(), commit_time(time), message, telling)

    def _read(self, blobs: Sequence[tuple[str, int]]) -> Iterator[tuple[str, bytes]]:
        printed, end = self._git("cat-file", "--batch", "--buffer", given=_lines(blob for blob, _ in blobs)), -1
        for blob, size in blobs:
            start = printed.index(b"\n", end + 1) + 1
            end = start + size
            yield blob, printed[start:end]

    def _entries(self, *arguments: str, given: str = "") -> list[str]:
        return _text(self._git(*arguments, given=given)).split("\0")[:-1]

    def _git(self, *arguments: str, given: str = "") -> bytes:
        printed = bytes_from_git(self.root, (*_FRUGAL, *arguments), given.encode(), _NO_FETCH)
        if printed is None:
            raise RepoError(f"`git {arguments[0]}` cannot read this clone.", "See `git fsck`.")
        return printed


def _lines(names: Iterable[str]) -> str:
    return "".join(f"{name}\n" for name in names)


def _text(printed: bytes) -> str:
    return printed.decode(errors="replace")
