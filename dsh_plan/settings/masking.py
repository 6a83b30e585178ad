"""Settings as they may be shown: without the credentials that people type into URLs and commands."""

from __future__ import annotations

import re
from typing import Any

_MASK = "***"
_AFTER_SCHEME = re.compile(r"""(?<=://)\S*[^\s"']""")
_SCHEME = re.compile(r"\s*[\w+.-]+://|")
_QUERY = re.compile(r"([?#]).+", re.DOTALL)
# A plain path and no more: a first word such as KEY=value, or a whole command in quotes, may be the secret.
_PROGRAM = re.compile(r"""(?:(["'])(?:\w:)?(?:(?! -)[\w ./\\~()+-])+\1|(?:\w:)?[\w./\\~+-]+)(?!\S)""")


def masked(value: Any, key: str = "") -> Any:
    """The value of a dotted key, with `***` for the login and the query of each URL, and for a command's arguments."""
    if key.rpartition(".")[2] == "customCommand" and value:
        program = program_of(value) if isinstance(value, str) else _MASK
        return program if program in (_MASK, str(value).strip()) else f"{program} {_MASK}"
    if isinstance(value, dict):
        return {name: masked(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [masked(item, key) for item in value]
    if not isinstance(value, str):
        return value
    if key.rpartition(".")[2] == "url" and (scheme := _SCHEME.match(value)):
        # All of it is the URL, even with no scheme or with a space in the password.
        return scheme[0] + _address(value[scheme.end() :])
    return _AFTER_SCHEME.sub(lambda address: _address(address[0]), value)


def program_of(command: str) -> str:
    return match[0] if (match := _PROGRAM.match(command.strip())) else _MASK


def _address(text: str) -> str:
    login, at, rest = text.rpartition("@")
    if _QUERY.search(login + at):
        # Either the password holds a "?" or the query holds an "@", so any part may be secret.
        return _MASK
    return (at and _MASK + at) + _QUERY.sub(rf"\1{_MASK}", rest)
