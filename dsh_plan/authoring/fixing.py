"""Fix the block of a file on disk."""

from __future__ import annotations

import errno
import stat
from pathlib import Path

from dsh_plan.block.canonical import Rewrite
from dsh_plan.disk import write_atomically
from dsh_plan.lint.fix import fix_bytes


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
