"""The one spelling of each kind of value, whether it was typed in a block or given apart."""

from __future__ import annotations

import posixpath
import re
import unicodedata

from dsh_plan.model import Json
from dsh_plan.text.globs import is_glob

_NUMBER = re.compile(r"#?([0-9]{1,18})")
_SLASHES = re.compile(r"/(?:\.?/)+")


def normal_value(key: str, rules: Json, text: str) -> int | str:
    """A key's value, or one item of it, under its rules in the schema. What is wrong is left for those to refuse."""
    if key == "areas":
        return normal_area(text)
    if key == "files":
        return normal_path(text)
    word = unicodedata.normalize("NFKC", text).strip()
    if rules["type"] == "integer":
        return int(digits[1]) if (digits := _NUMBER.fullmatch(word)) else word
    return next((choice for choice in rules.get("enum", ()) if choice.lower() == word.lower()), text)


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
