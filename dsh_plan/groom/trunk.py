"""What a clone knows of the repo's default branch. Nothing here makes git fetch."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from dsh_plan.code.clone import MOST_COMMITS, CloneReader, Head, commit_time
from dsh_plan.github.locate import find_clone, remotes_of
from dsh_plan.gitrepo.branches import first_existing
from dsh_plan.gitrepo.pushed import trunk_names
from dsh_plan.model import Repo
from dsh_plan.times import to_iso, to_seconds

_LOG = ("log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "-z", f"--max-count={MOST_COMMITS}")
# For a clone that was not told the default branch, and has neither `main` nor `master`.
_RARER_NAMES = ("trunk", "develop", "development", "devel", "dev")


class TrunkCommit(NamedTuple):
    """A commit, by its full id. `at` is when it was committed, and `merge` is what brought it from another branch."""

    name: str
    at: str
    message: str = ""
    merge: str = ""

    @property
    def short(self) -> str:
        return self.name[:7]


class Trunk(CloneReader):
    """Each method raises `RepoError` if git fails, as it does where a partial clone lacks what is needed."""

    def __init__(self, root: Path, ref: str) -> None:
        super().__init__(root)
        self.tip = Head(self._git("rev-parse", f"{ref}^{{commit}}").decode().strip(), b"")

    def changes(self, since: str) -> list[TrunkCommit]:
        """Newest first."""
        entries = self._entries(*_LOG, _after(since), "--format=%P%x00%H %ct %B", self.tip.commit, "--")
        changes = list(map(_change, entries[1::2]))
        merges = _merges({one.name: own.split() for one, own in zip(changes, entries[::2], strict=True)}, self.tip)
        return [one._replace(merge=merges.get(one.name, "")) for one in changes]

    def paths(self) -> set[str]:
        return set(self._entries("ls-tree", "-z", "-r", "--name-only", "--full-tree", self.tip.commit))

    def lacked(self, paths: Iterable[str], at: str) -> bool:
        """Whether one of the files or folders was not on the branch at that time. False if the clone starts later."""
        then = self._git("rev-list", "-1", "--first-parent", f"--min-age={int(to_seconds(at))}", self.tip.commit, "--")
        asked = "".join(f"{then.decode().strip()}:{path}\n" for path in paths)
        return bool(then) and b" missing\n" in self._git("cat-file", "--batch-check", given=asked)

    def deletions(self, since: str) -> dict[str, tuple[TrunkCommit, str]]:
        """For each path, the last commit that took it off the branch, and its last blob. A move is one too."""
        line = self._git("rev-list", "--first-parent", "--parents", _after(since), self.tip.commit, "--").decode()
        pairs = "".join(f"{' '.join(row.split()[:2])}\n" for row in line.splitlines()[:MOST_COMMITS] if " " in row)
        options = ("--stdin", "-r", "-z", "--no-renames", "--diff-filter=D", "--format=%H %ct ")
        entries = iter(self._entries("diff-tree", *options, given=pairs))
        found: dict[str, tuple[TrunkCommit, str]] = {}
        change = TrunkCommit("", "")
        for entry in entries:
            if entry.lstrip().startswith(":"):
                found.setdefault(next(entries), (change, entry.split()[2]))
            else:
                change = _change(entry)
        return found

    def renames(self, change: TrunkCommit) -> dict[str, str]:
        """Where each file went, even if it was much changed on the way."""
        options = ("-r", "-z", "--find-renames=30%", "-l0", "--diff-filter=R", "--name-status")
        entries = self._entries("diff-tree", *options, f"{change.name}^", change.name)
        return dict(zip(entries[1::3], entries[2::3], strict=True))

    def at_hand(self, blobs: Iterable[str]) -> list[str]:
        """Those that the clone has. A submodule's commit is not among them."""
        rows = self._git("cat-file", "--batch-check", given="".join(f"{blob}\n" for blob in sorted(blobs))).decode()
        return [row.split()[0] for row in rows.splitlines() if row.split()[1] == "blob"]

    def is_partial(self) -> bool:
        settings = self._git("config", "--list").lower()
        return b".promisor=true" in settings or b"extensions.partialclone=" in settings


def find_trunk(repo: Repo, folder: Path) -> Trunk | None:
    """The remote's branch counts before the local one, which may have commits that were never pushed."""
    if not (root := find_clone(repo, folder)):
        return None
    remotes = remotes_of(repo, root)[:1]
    places = [*(f"refs/remotes/{remote}" for remote in remotes), "refs/heads"]
    rarer = (f"{place}/{name}" for place in places for name in _RARER_NAMES)
    ref = first_existing(root, [*trunk_names(remotes), *rarer])
    return Trunk(root, ref) if ref else None


def _merges(parents: dict[str, list[str]], tip: Head) -> dict[str, str]:
    """For each commit off the line of first parents, the oldest merge on that line which holds it."""
    line, name, merges = [], tip.commit, {}
    while own := parents.pop(name, None):
        line.append((name, own[1:]))
        name = own[0]
    for merge, waiting in reversed(line):
        while waiting:
            if (name := waiting.pop()) in parents:
                merges[name] = merge
                waiting += parents.pop(name)
    return merges


def _after(time: str) -> str:
    return f"--max-age={int(to_seconds(time))}"


def _change(entry: str) -> TrunkCommit:
    name, seconds, message = entry.split(" ", 2)
    return TrunkCommit(name, to_iso(commit_time(seconds)), message)
