"""What a commit is about to record, which may differ from the files in the work tree."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from dsh_plan.disk import MIB
from dsh_plan.errors import RepoError
from dsh_plan.gitrepo.git import cause_in, git_output, run_git, start_git

_DIFF = ("diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-color", "--ignore-submodules")
_CHANGE = re.compile(r":\d+ (?P<mode>\d+) \w+ (?P<blob>\w+) \w+\0(?P<name>[^\0]+)\0")
# Other modes are links, submodules and deletions.
_FILE_MODES = ("100644", "100755")
_MOST_BYTES = 64 * MIB


def staged_files(root: Path, suffixes: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The blob of each added or changed file, by its path from the top, and the deleted paths.

    In a merge, only the changes that neither side has.
    """
    blobs, deleted = _changed(root, suffixes)
    if (blobs or deleted) and git_output(root, "rev-parse", "--quiet", "--verify", "MERGE_HEAD"):
        not_theirs, gone = _changed(root, suffixes, "MERGE_HEAD")
        return {name: blob for name, blob in blobs.items() if name in not_theirs}, sorted({*deleted} & {*gone})
    return blobs, deleted


def indexed_files(root: Path, suffixes: tuple[str, ...]) -> dict[str, str]:
    """The blob of each file that the commit will have, changed or not."""
    status, listing, complaint = run_git(root, ["ls-files", "--stage", "-z"])
    if status:
        raise _unreadable(complaint)
    return _blobs(re.finditer(r"(?P<mode>\d+) (?P<blob>\w+) \d\t(?P<name>[^\0]+)\0", listing), suffixes)


def read_blobs(root: Path, blobs: dict[str, str]) -> Iterator[tuple[str, bytes]]:
    # A partial clone would download what it lacks.
    with start_git(root, ["cat-file", "--batch"], {"GIT_NO_LAZY_FETCH": "1"}) as git:
        assert git.stdin and git.stdout and git.stderr  # noqa: PT018
        for name, blob in blobs.items():
            os.write(git.stdin.fileno(), f"{blob}\n".encode())
            if not (header := git.stdout.readline()):
                raise _unreadable(os.fsdecode(git.stderr.read()))
            if (size := header.split()[-1]).isdigit():
                if int(size) > _MOST_BYTES:
                    raise RepoError(f"{name} is over 64 MiB.", "Unstage it, or commit with --no-verify.")
                data = git.stdout.read(int(size))
                if not git.stdout.readline():
                    raise _unreadable(os.fsdecode(git.stderr.read()))
                yield name, data


def _changed(root: Path, suffixes: tuple[str, ...], *base: str) -> tuple[dict[str, str], list[str]]:
    status, listing, complaint = run_git(root, [*_DIFF, *base, "--"])
    if status:
        raise _unreadable(complaint)
    deleted = (change["name"] for change in _CHANGE.finditer(listing) if not int(change["mode"]))
    return _blobs(_CHANGE.finditer(listing), suffixes), [name for name in deleted if name.lower().endswith(suffixes)]


def _blobs(entries: Iterator[re.Match[str]], suffixes: tuple[str, ...]) -> dict[str, str]:
    files = (entry for entry in entries if entry["mode"] in _FILE_MODES)
    return {file["name"]: file["blob"] for file in files if file["name"].lower().endswith(suffixes)}


def _unreadable(complaint: str) -> RepoError:
    return RepoError(f"Cannot read what is staged: {cause_in(complaint)}.", "See `git status`.")
