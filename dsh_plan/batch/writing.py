"""Writing a run's files, all or none."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from dsh_plan.batch.folder import MAX_STATE_BYTES
from dsh_plan.batch.records import BatchError
from dsh_plan.disk import read_file, real, write_atomically


def write_all(folder: Path, texts: Mapping[Path, str], new: Collection[Path]) -> None:
    """In their order. A `new` file never takes another's place. After a failure or Ctrl-C, all is put back."""
    earlier = {path: read_file(path, MAX_STATE_BYTES) for path in texts if path not in new and path.exists()}
    is_new_folder, path, done = not folder.exists(), folder, []
    try:
        folder.mkdir(exist_ok=True)
        mode = folder.stat().st_mode & 0o666
        for path, text in texts.items():
            if path in new:
                done += [path] if _create(path, text, mode) else []
            elif earlier.get(path) != text.encode():
                write_atomically(path, text, _mode(path) if path in earlier else mode)
                done.append(path)
    except BaseException as error:
        with suppress(OSError):
            for one in done:
                if one in earlier:
                    write_atomically(one, earlier[one], _mode(one))
                else:
                    real(one).unlink()
            if is_new_folder:
                folder.rmdir()
        if isinstance(error, OSError):
            raise BatchError(f"Cannot write {path}: {error.strerror}.", "Nothing was changed.") from None
        raise


def holds(path: Path, text: str) -> bool:
    """Whether the file is just this text, as when a second run at the same moment has got there first."""
    return not path.is_symlink() and path.is_file() and read_file(path) == text.encode()


def _create(path: Path, text: str, mode: int) -> bool:
    """Whole or not at all. False if it is there already."""
    # By this suffix, `write_atomically` sweeps up one that a kill has left.
    temporary = path.with_name(f".{os.getpid()}.dsh-plan.tmp")
    write_atomically(temporary, text, mode)
    try:
        os.link(temporary, path)
    except OSError:
        if holds(path, text):
            return False
        if os.path.lexists(path):
            raise
        # Some file systems have no hard links.
        temporary.rename(path)
    finally:
        temporary.unlink(missing_ok=True)
    return True


def _mode(path: Path) -> int:
    return path.stat().st_mode & 0o777
