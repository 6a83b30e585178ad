"""Judge settings by their schema, and put the objections into words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from dsh_plan.errors import SettingsError
from dsh_plan.model import Json
from dsh_plan.schemas import types_of, validator
from dsh_plan.text.globs import MAX_ALTERNATIVES, alternatives
from dsh_plan.text.wording import listed, nearest, quoted
from dsh_plan.times import DAY

if TYPE_CHECKING:
    from jsonschema import ValidationError

_MASK = "***"
_AFTER_SCHEME = re.compile(r"""(?<=://)\S*[^\s"']""")
_SCHEME = re.compile(r"\s*[\w+.-]+://|")
# Where a "/", "?" or "#" comes before an "@", either side of the "@" may be the secret, so this does not match.
_ADDRESS = re.compile(
    r"(?P<login>[^/?#]*@)?(?P<host>(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?)(?P<rest>[/?#][^@]*)?"
)
# A plain path and no more: a first word such as KEY=value, or a whole command in quotes, may be the secret.
_PROGRAM = re.compile(r"""(?:(["'])(?:\w:)?(?:(?! -)[\w ./\\~()+-])+\1|(?:\w:)?[\w./\\~+-]+)(?!\S)""")

_PROBLEMS_SHOWN = 20
_LONGEST_INTERVAL_MS = DAY * 1000
_LISTS_OF_GLOBS, _MOST_GLOBS = ("drafts", "ignoreFiles"), 1000
_TYPES = {
    "array": "a list, such as [a, b]",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": 'indented "key: value" lines',
    "string": "text",
}
_REMEDIES = {
    "minimum": "Use {limit} or more.",
    "maximum": "Use {limit} or less.",
    "minLength": "It cannot be empty.",
    "maxLength": "Shorten it to {limit} characters.",
    "uniqueItems": "Name each entry once.",
}


def check(values: Json, source: str) -> None:
    """Raise one error that names the bad keys in a file."""
    lines = (line for error in validator("config").iter_errors(values) for line in _problems(error))
    if problems := dict.fromkeys(islice(lines, _PROBLEMS_SHOWN)):
        raise SettingsError("\n".join(f"{source}: {problem}" for problem in problems))
    check_globs(values, source)


def check_globs(values: Json, source: str) -> None:
    """Each glob is matched with each file, and braces can make thousands out of a few lines."""
    for key in _LISTS_OF_GLOBS:
        globs, total = values.get(key), 0
        for glob in globs if isinstance(globs, list) else ():
            if (spelled := alternatives(str(glob))) is None:
                cause = f"{source}: {key} cannot hold {quoted(str(glob))}."
                raise SettingsError(cause, f"It has over {MAX_ALTERNATIVES} brace alternatives; use * or a folder.")
            if (total := total + len(spelled)) > _MOST_GLOBS:
                cause = f"{source}: {key} has over {_MOST_GLOBS:,} entries, with its braces spelled out."
                raise SettingsError(cause, "Use * or folders.")


def check_interval(notify: Json, source: str) -> None:
    """Only for a value that is being set, since a file that has a longer interval must still open."""
    if (notify.get("minIntervalMs") or 0) > _LONGEST_INTERVAL_MS:
        raise SettingsError(f"{source}: notify.minIntervalMs is over a day.", f"Use {_LONGEST_INTERVAL_MS} or less.")


def unknown_key(key: str, rules: Json) -> str:
    """What to say of a dotted key whose last part `rules` does not allow."""
    parent, dot, name = key.rpartition(".")
    close = nearest(name, rules.get("properties", ()))
    remedy = f'Did you mean "{parent}{dot}{close}"?' if close else "`dsh-plan config list` shows the settings."
    return f"{quoted(key)} is not a setting. {remedy}"


def _problems(error: ValidationError) -> Iterator[str]:
    rules = error.schema if isinstance(error.schema, dict) else {}
    path = [part for part in error.absolute_path if isinstance(part, str)]
    if error.validator == "additionalProperties" and isinstance(error.instance, dict):
        unknown = (key for key in error.instance if key not in rules["properties"])
        yield from (unknown_key(".".join([*path, key]), rules) for key in unknown)
        return
    if "enum" in rules:
        remedy = f"Use {listed(rules['enum'], 'or')}."
    elif error.validator == "type":
        remedy = f"Use {listed([_TYPES[name] for name in sorted(types_of(rules))], 'or')}."
    else:
        remedy = _REMEDIES.get(str(error.validator), "").format(limit=error.validator_value)
    value = json.dumps(masked(error.instance, ".".join(path)), ensure_ascii=False)
    verb = "hold" if error.absolute_path and isinstance(error.absolute_path[-1], int) else "be"
    yield f"{'.'.join(path)} cannot {verb} {value if len(value) <= 80 else value[:77] + '...'}. {remedy}"


def masked(value: Any, key: str = "") -> Any:
    """The value of a dotted key, with `***` for all but a URL's scheme and host, and for a command's arguments."""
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
    if not (parts := _ADDRESS.fullmatch(text)):
        return text and _MASK
    rest = parts["rest"] or ""
    login = f"{_MASK}@" if parts["login"] else ""
    return login + parts["host"] + (rest if rest in ("", "/") else f"/{_MASK}")
