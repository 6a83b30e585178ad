"""Offer the started package's `Closes` lines as comments in a commit message."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from dsh_plan.disk import read_file, write_atomically
from dsh_plan.gitrepo.branches import current_branch
from dsh_plan.gitrepo.pushed import PREFIX
from dsh_plan.hooks.closing import find_closings
from dsh_plan.hooks.message import MOST_BYTES, OFFER, read_conventions
from dsh_plan.model import Ref

# Git's own note under `--cleanup=whitespace` or `verbatim`, flags of which it does not tell a hook.
_KEPT = "will be kept; you may remove them"


def offer_closes(path: Path, folder: Path) -> None:
    """Call it only if an editor runs."""
    if not (current_branch(folder) or "").startswith(PREFIX):
        return
    from dsh_plan.hooks.stored import read_stored

    stored = read_stored(folder)
    if not stored.branch:
        return
    # This decoding gives every byte back, whatever the encoding of the message and of the diff below it.
    text, conventions = os.fsdecode(read_file(path, MOST_BYTES)), read_conventions(folder)
    prefix, above = conventions.cut(text)
    present = {stored.repo.resolve(closing.reference) for closing in find_closings(above)}
    missing = [number for number in stored.started if Ref(number) not in present]
    if missing and conventions.drops_comments and _has_gits_comments(prefix, above):
        offered = _with_offer(above, prefix, missing) + text[len(above) :]
        write_atomically(path, os.fsencode(offered), path.stat().st_mode & 0o777)


def _has_gits_comments(prefix: str, above: str) -> bool:
    """Only these tell that git will drop a comment. One that stayed in the message would close its issue."""
    comments = [line.rstrip() for line in above.split("\n") if line.startswith(prefix)]
    return prefix in comments and not any(_KEPT in line for line in comments)


def _with_offer(above: str, prefix: str, numbers: Sequence[int]) -> str:
    """Between the message and git's comments. An empty line keeps an uncommented line out of the subject."""
    lines = above.removesuffix("\n").split("\n")
    end = len(lines)
    while end and (lines[end - 1].startswith(prefix) or not lines[end - 1].strip()):
        end -= 1
    message, comments = "\n".join(lines[:end]), "\n".join(lines[end:]).strip("\r\n")
    offer = [f"{prefix} {OFFER}", *(f"{prefix} Closes #{number}" for number in numbers)]
    return "\n".join([message, "", *offer, *([prefix, comments] if comments else [])]) + "\n"
