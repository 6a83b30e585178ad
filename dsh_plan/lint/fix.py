"""Rewrite the block in a file's bytes to canonical form."""

from __future__ import annotations

import errno
import re
import stat
from pathlib import Path

from dsh_plan.block.canonical import Rewrite
from dsh_plan.disk import MAX_DRAFT_BYTES, encoding_of, write_atomically
from dsh_plan.lint.checks import rewrite_of
from dsh_plan.lint.linter import lint_bytes

_LINE_END = re.compile(r"(\r\n|\r|\n)")


def fix_bytes(data: bytes) -> tuple[bytes, Rewrite] | None:
    """The new content and the change; None if there is nothing to fix. Each line of the block keeps its line end."""
    rewrite = rewrite_of(lint_bytes(data))
    if rewrite is None:
        return None
    encoding = encoding_of(data)
    marked = data.decode(encoding)
    text = marked.lstrip("\ufeff")
    # Lines stand at the even indexes, and their ends at the odd ones.
    parts = _LINE_END.split(text)
    first = 2 * (rewrite.line - 1)
    last = first + 2 * (len(rewrite.old) - 1)
    start = len(marked) - len(text) + sum(map(len, parts[:first])) + rewrite.column - 1
    ends = parts[first + 1 : last : 2]
    end = start + sum(map(len, [*rewrite.old, *ends]))
    new = "".join(line + ends[min(at, len(ends) - 1)] for at, line in enumerate(rewrite.new[:-1])) + rewrite.new[-1]
    fixed = (marked[:start] + new + marked[end:]).encode(encoding)
    return (fixed, rewrite) if len(fixed) <= MAX_DRAFT_BYTES else None


def fix_file(path: Path) -> tuple[bytes, Rewrite | None]:
    """The content afterwards, and the change if there was one. Raises `OSError`, and the file is then as it was.

    It reads the file anew, so that an edit made during a long run is not undone.
    """
    mode = path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "it is not a regular file")
    data = path.read_bytes()
    if fixed := fix_bytes(data):
        write_atomically(path, fixed[0], stat.S_IMODE(mode))
    return fixed or (data, None)
