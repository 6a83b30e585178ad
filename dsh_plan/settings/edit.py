"""Change one setting in the user's file, and keep the comments round it."""

from __future__ import annotations

import codecs
import math
import os
import re
from pathlib import Path
from typing import Any

import yaml

from dsh_plan.disk import write_atomically
from dsh_plan.errors import SettingsError
from dsh_plan.model import Json
from dsh_plan.settings.check import check, check_interval
from dsh_plan.settings.document import comments_in, compose, read_document, read_value, tidied
from dsh_plan.settings.layers import MAX_FILE_BYTES, read_text, split_key

# Outside double quotes, `tidied` would act on these, or they would take several lines.
_NEEDS_QUOTES = re.compile(r"""[^\S ]|[\u200b\ufeff“”‘’：，、'"\[\]{}]""")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = '"' if _NEEDS_QUOTES.search(data) else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def set_value(path: Path, key: str, typed: str) -> Any:
    """Write a value, given as YAML, and return it as it was read. With no value, the key is taken out."""
    parts, rules = split_key(key)
    _check_size(typed, path)
    value = read_value(typed, rules, f"the value of {key}")
    if comments_in(typed) and "\n" not in typed:
        remedy = """Put quotes round it, inside the shell's: '"a #b"'."""
        raise SettingsError(f"Nothing was changed: the value of {key} has a #, which starts a comment in YAML.", remedy)
    if value is not None:
        check(given := _with({}, parts, value), "Nothing was changed")
        check_interval(given.get("notify", {}), "Nothing was changed")
    original = read_text(path) if os.path.lexists(path) else ""
    text = tidied(original)
    wanted = _with(read_document(text, str(path)), parts, value)
    root = compose(text, str(path))
    edited = _removed(text, root, parts) if value is None else _edited(text, root, parts, value)
    if not _reads_as(edited, wanted):
        raise SettingsError(f"{path} is laid out in a way that cannot be changed safely.", f"Set {key} in an editor.")
    if value is None and edited == text:
        return None
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark = "\ufeff" if original and path.read_bytes().startswith(codecs.BOM_UTF8) else ""
        content = mark + (edited.replace("\n", "\r\n") if "\r\n" in original else edited)
        _check_size(content, path)
        write_atomically(path, content)
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}.", "Nothing was changed.") from None
    return value


def as_yaml(value: Any) -> str:
    """A value on one line."""
    text = yaml.dump(
        [value], Dumper=_Dumper, default_flow_style=True, allow_unicode=True, width=math.inf, sort_keys=False
    )
    return text[1:-2]


def _check_size(text: str, path: Path) -> None:
    if len(text.encode(errors="replace")) > MAX_FILE_BYTES:
        raise SettingsError(f"{path} would be over 32 KiB, too large for settings.", "Give a shorter value.")


def _with(values: Any, parts: list[str], value: Any) -> Any:
    if not parts:
        return value
    others: Json = values if isinstance(values, dict) else {}
    return others | {parts[0]: _with(others.get(parts[0]), parts[1:], value)}


def _edited(text: str, node: yaml.Node | None, parts: list[str], value: Any) -> str:
    """Replace the innermost node that exists, or add an entry to the innermost mapping."""
    while isinstance(node, yaml.MappingNode) and parts:
        entry = next((entry for entry in node.value if entry[0].value == parts[0]), None)
        if entry is None:
            return _added(text, node, parts, value)
        key, node, parts = entry[0], entry[1], parts[1:]
        if not (isinstance(node, yaml.MappingNode) and parts):
            return _replaced(text, key, node, _with({}, parts, value))
    return text + ("\n" if text and not text.endswith("\n") else "") + _lines(parts, value, 0) + "\n"


def _removed(text: str, node: yaml.Node | None, parts: list[str]) -> str:
    """Take an entry out, and each mapping that held nothing else. Their comments stay."""
    trail = []
    for part in parts:
        entries = node.value if isinstance(node, yaml.MappingNode) else []
        if not (entry := next((entry for entry in entries if entry[0].value == part), None)):
            return text
        assert isinstance(node, yaml.MappingNode)
        trail.append((node, *entry))
        node = entry[1]
    mapping, key, old = next((step for step in reversed(trail) if len(step[0].value) > 1), trail[0])
    start, end = key.start_mark.index, max(_end(text, old), text.find(":", key.end_mark.index) + 1)
    if mapping.flow_style:
        return text[:start] + re.sub(r"\A((?:\s*#.*\n)*)\s*,[ ]*", r"\1", text[end:])
    line, line_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    comments = "".join(f"{' ' * key.start_mark.column}{comment}\n" for comment in comments_in(text[start:line_end]))
    return text[:line] + comments + text[line_end:]


def _replaced(text: str, key: yaml.Node, old: yaml.Node, value: Any) -> str:
    """The comments within the old value move to above its key."""
    start, end = key.end_mark.index, _end(text, old)
    line = text.rfind("\n", 0, start) + 1
    comments = "".join(f"{' ' * key.start_mark.column}{comment}\n" for comment in comments_in(text[start:end]))
    return f"{text[:line]}{comments}{text[line:start]}: {as_yaml(value)}{text[end:]}"


def _added(text: str, mapping: yaml.MappingNode, parts: list[str], value: Any) -> str:
    if mapping.flow_style:
        at, entry = mapping.start_mark.index + 1, as_yaml(_with({}, parts, value))[1:-1]
        return f"{text[:at]}{entry}{', ' if mapping.value else ''}{text[at:]}"
    line_end = text.find("\n", _end(text, mapping))
    at = len(text) if line_end < 0 else line_end
    return f"{text[:at]}\n{_lines(parts, value, mapping.value[0][0].start_mark.column)}{text[at:] or chr(10)}"


def _lines(parts: list[str], value: Any, indent: int) -> str:
    keys = [f"{' ' * (indent + 2 * depth)}{as_yaml(part)}:" for depth, part in enumerate(parts)]
    return "\n".join(keys) + f" {as_yaml(value)}"


def _end(text: str, node: yaml.Node) -> int:
    """Where a node's own text ends. YAML lets an indented list run on over the comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return len(text[: node.end_mark.index].rstrip())


def _reads_as(text: str, wanted: Json) -> bool:
    try:
        return _without_nulls(read_document(text, "")) == _without_nulls(wanted)
    except SettingsError:
        return False


def _without_nulls(values: Json) -> Json:
    """And without the mappings that are then empty."""
    inner = {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in values.items()}
    return {key: value for key, value in inner.items() if value not in (None, {})}
