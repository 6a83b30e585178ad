"""Reading and writing the files that people edit."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from dsh_plan.errors import DshPlanError

MIB = 1024 * 1024
MAX_DRAFT_BYTES = 2 * MIB
MARKDOWN_SUFFIXES = (".md", ".markdown")
_TEMPORARY = ".dsh-plan.tmp"
_ABANDONED_SECONDS = 3600


def encoding_of(data: bytes) -> str:
    """The codec that a byte order mark names, or UTF-8. It keeps the mark, so it encodes back to the same bytes."""
    name = json.detect_encoding(data)
    # Its other answers are guesses from zero bytes, by which one stray NUL would turn UTF-8 into nonsense.
    return f"{name}-{'le' if data[0] == 0xFF else 'be'}" if name in ("utf-16", "utf-32") else "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, with a byte order mark or without, or the UTF-16 that PowerShell's `>` writes."""
    return data.decode(encoding_of(data), errors).removeprefix("\ufeff")


def read_stream(stream: IO[bytes], name: str, most: int = 2 * MIB) -> bytes:
    """All of it, or a `DshPlanError` as soon as it is past `most` bytes. It may be endless."""
    data = bytearray()
    # Asking for the most at once would set all of it aside, however small the input.
    while chunk := stream.read(MIB):
        data += chunk
        if len(data) > most:
            raise DshPlanError(f"{name} is over {most // MIB} MiB.", "Check that it is the right input, or shorten it.")
    return bytes(data)


def read_file(path: Path, most: int = 2 * MIB) -> bytes:
    with path.open("rb") as file:
        return read_stream(file, str(path), most)


def write_atomically(path: Path, text: str | bytes, mode: int = 0o600) -> None:
    """Replace the file, or leave it as it was. It keeps its owner and group where the system allows that."""
    import tempfile

    target = real(path)
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name[:40]}.", suffix=_TEMPORARY)
    temporary = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(text.encode() if isinstance(text, str) else text)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            with suppress(OSError):
                former = target.stat()
                os.chown(temporary, former.st_uid, former.st_gid)
        temporary.chmod(mode)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
    _flush_folder(target.parent)
    _sweep(target.parent)


def _flush_folder(folder: Path) -> None:
    """Until then a power cut can undo a rename. Windows and some network disks cannot do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@cache
def _sweep(folder: Path) -> None:
    """Remove what killed writers left. Once a process, or writing all the files of a folder would be quadratic."""
    with suppress(OSError):
        # The folder has just changed, so this is the present by the disk's own clock.
        now = folder.stat().st_mtime
        for path in folder.glob(f".*{_TEMPORARY}"):
            if now - path.lstat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()


def real(path: Path) -> Path:
    """The path with its links followed. `Path.resolve` raises on a loop of links before Python 3.13."""
    return Path(os.path.realpath(path))


def is_inside(path: Path, folder: Path) -> bool:
    """Whether the path, with its links followed, lies in the folder and not in a `.git`, which may hold passwords."""
    place, top = real(path), real(folder)
    return place.is_relative_to(top) and ".git" not in map(str.lower, place.relative_to(top).parts)


def absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def links_out(path: Path, root: Path) -> bool:
    """A shell's `issues/*.md` names whatever links the repo holds, and findings quote lines."""
    place = absolute(path)
    return place.is_relative_to(root) and real(place) != place and not is_inside(place, root)
