"""The one spelling of an area and of a path."""

from __future__ import annotations

import posixpath
import re
import unicodedata

from dsh_plan.text.globs import is_glob

_SLASHES = re.compile(r"/(?:\.?/)+")


def normal_area(word: str) -> str:
    # Some systems save accents and voicing marks as separate characters.
    return unicodedata.normalize("NFC", word).lower()


def normal_path(path: str) -> str:
    path = _SLASHES.sub("/", path.replace("\\", "/"))
    if path.startswith("./"):
        path = path[2:] or "."
    if ".." in path.split("/") and not is_glob(path) and "{" not in path:
        return posixpath.normpath(path)
    return path
