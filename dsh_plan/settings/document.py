"""A settings file as people type it. The schema decides what a plain word means, so `off` and `010` stay words."""

from __future__ import annotations

import math
import re
from typing import Any

import yaml

from dsh_plan.errors import SettingsError
from dsh_plan.model import Json
from dsh_plan.schemas import property_rules, schema, types_of
from dsh_plan.text.forms import compatible
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import quoted

_ODD_SPACES = str.maketrans({"\t": " ", "\u00a0": " ", "\u3000": " ", "\u200b": None, "\ufeff": None})
_STARTS_VALUE = r"(?<![^\s\[{,，、:：])"
_PIECE = re.compile(
    r"(?P<comment>(?<!\S)#.*)"
    rf"""|{_STARTS_VALUE}(?P<quoted>"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"""
    rf"""|{_STARTS_VALUE}[“‘](?P<curly>[^“”‘’"]*)[”’]"""
    r"|(?P<plain>.)"
)
_TIGHT_KEY = re.compile(r"^(\s*[^\s:：#\"'\[{-][^\s:：]*)(?: *： *|:(?!//)(?=[^\s:：][^:：]*$))")
_REAL_COLON = re.compile(r":(?:\s|$)")
_BEGINS_VALUE = re.compile(r": +[^\s&!]")

_MAX_DEPTH = 10
_NULLS = ("", "~", "null")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_STRETCH = re.compile(r"[^{}]*[{}]?")
_COMMA = re.compile(r"[,，、]")
_TOO_DEEP = ("this is nested deeper than any setting.", "Take out the extra brackets.")


class _TooDeepError(Exception):
    """Its argument is the line."""


class _Loader(yaml.SafeLoader):
    def fetch_flow_collection_start(self, token_class: Any) -> None:
        # For each token, PyYAML goes through all the brackets that are open.
        if self.flow_level > _MAX_DEPTH:
            raise _TooDeepError(self.line + 1)
        super().fetch_flow_collection_start(token_class)


def compose(text: str, source: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except _TooDeepError as error:
        raise SettingsError(f"{source}:{error}: {_TOO_DEEP[0]}", _TOO_DEEP[1]) from None
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = 'Write one "key: value" a line, and put quotes round a value that starts with *, @ or #.'
        if text.lstrip().startswith("```"):
            remedy = "Take out the ``` lines round it."
        raise SettingsError(f"{source}{line}: this is not valid YAML ({error.problem}).", remedy) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise SettingsError(f"{source}: this is not valid YAML.", 'Write one "key: value" a line.') from None
    return node


def read_document(text: str, source: str) -> Json:
    """The values in a settings file, not yet checked. A key with no value is left out."""
    values = _ValueReader(source).value(compose(tidied(text), source), schema("config"), 0)
    if values is not None and not isinstance(values, dict):
        raise SettingsError(f"{source}: this is not a list of settings.", 'Write one "key: value" a line.')
    return values or {}


def read_value(text: str, rules: Json, source: str) -> Any:
    """One value, as it would be read in a file."""
    return _ValueReader(source).value(compose(tidied(text, has_keys=False), source), rules, 0)


class _ValueReader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: set[int] = set()

    def value(self, node: yaml.Node | None, rules: Json, depth: int) -> Any:
        if node is None:
            return None
        if id(node) in self._seen:
            raise self._error(node, "aliases (*name) are not read.", "Write the value out.")
        if depth > _MAX_DEPTH:
            raise self._error(node, *_TOO_DEEP)
        self._seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, rules, depth)
        if isinstance(node, yaml.SequenceNode):
            items = (self.value(item, rules.get("items", {}), depth + 1) for item in node.value)
            return [item for item in items if item is not None]
        if getattr(node, "style", None) is None and node.value.lower() in _NULLS:
            return None
        if "\0" in node.value:
            raise self._error(node, "a value cannot hold a NUL character.", "Take it out.")
        return _scalar(_text(node), rules)

    def _mapping(self, node: yaml.MappingNode, rules: Json, depth: int) -> Json:
        values: Json = {}
        for key, inner in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a word.", "Put quotes round it.")
            if (name := _text(key)) in values:
                raise self._error(key, f"{quoted(name)} is set twice.", "Keep one.")
            values[name] = self.value(inner, property_rules(rules, name) or {}, depth + 1)
        return {key: value for key, value in values.items() if value is not None}

    def _error(self, node: yaml.Node, cause: str, remedy: str) -> SettingsError:
        return SettingsError(f"{self._source}:{node.start_mark.line + 1}: {cause}", remedy)


def _text(node: yaml.Node) -> str:
    # JSON writes an emoji as two escapes, which YAML leaves apart.
    return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _items(text: str) -> list[str]:
    """Split at the commas, but not at those of a glob's `{a,b}`. No value holds a NUL, so it can mark the places."""
    return _STRETCH.sub(lambda one: one[0] if one[0].endswith("}") else _COMMA.sub("\0", one[0]), text).split("\0")


def _scalar(text: str, rules: Json) -> Any:
    types, word = types_of(rules), compatible(text).strip().lower()
    if "boolean" in types and word in _BOOLEANS:
        return _BOOLEANS[word]
    if types & {"integer", "number"} and re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    if types & {"integer", "number"} and _DECIMAL.fullmatch(word) and math.isfinite(float(word)):
        return float(word)
    if types == {"array"}:
        return [_scalar(item.strip(), rules["items"]) for item in _items(text) if item.strip()]
    return word if word in rules.get("enum", ()) else text


def tidied(text: str, *, has_keys: bool = True) -> str:
    """Comments and quoted text stay as they are, and each line keeps its number."""
    lines, depth, key_indent = [], 0, math.inf
    for line in unix_lines(text).split("\n"):
        # In a list, or before a real colon, `status:later` and `優先度：高` are labels.
        may_lack_space, kept, comment = has_keys and not depth, "", ""
        for piece in _PIECE.finditer(line):
            if mark := piece["plain"]:
                depth = max(0, depth + (mark in "[{") - (mark in "]}"))
                may_lack_space = may_lack_space and not _REAL_COLON.match(line, piece.start())
                kept += ", " if depth and mark in "，、" else mark.translate(_ODD_SPACES)
            elif piece["comment"]:
                comment = piece[0]
            else:
                kept += piece["quoted"] or f'"{piece["curly"]}"'
        # A line that is deeper than a key with a value goes on with that value, and so has no key.
        if kept.strip() and (indent := len(kept) - len(kept.lstrip())) <= key_indent:
            kept = _TIGHT_KEY.sub(r"\1: ", kept) if may_lack_space else kept
            key_indent = indent if _BEGINS_VALUE.search(kept) else math.inf
        lines.append(kept + comment)
    return "\n".join(lines)


def comments_in(text: str) -> list[str]:
    return [piece[0] for line in text.split("\n") for piece in _PIECE.finditer(line) if piece["comment"]]
