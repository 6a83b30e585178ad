"""A settings file as people type it. The schema decides what a plain word means, so `off` and `010` stay words."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Any

import yaml

from dsh_plan.errors import SettingsError
from dsh_plan.model import Json
from dsh_plan.schemas import property_rules, schema, types_of
from dsh_plan.text.markdown import unix_lines
from dsh_plan.text.wording import quoted

_MAX_DEPTH = 10
_NULLS = ("", "~", "null")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_ODD_SPACES = str.maketrans({"\t": " ", "\u00a0": " ", "\u3000": " ", "\u200b": None, "\ufeff": None})
_QUOTED = re.compile(r"""("(?:[^"\\\n]|\\.)*"|(?<![^\s\[{,:])'[^'\n]*')""")
_CURLY_QUOTED = re.compile(r"(?<![^\s\[{,:])[“‘]([^“”‘’\"\n]*)[”’]")
_TIGHT_KEY = re.compile(r"^( *[^\s:：#\"'\[{-][^\s:：]*)(?: *： *|:(?=[^\s:：][^:：\n]*$))", re.MULTILINE)
_COMMAS = re.compile(r"[,，、](?![^{}]*\})")


def tidied(text: str) -> str:
    """The text with the marks that word processors and Japanese keyboards bring turned into YAML's own."""
    pieces = _QUOTED.split(_CURLY_QUOTED.sub(r'"\1"', unix_lines(text)))
    pieces[::2] = [piece.translate(_ODD_SPACES) for piece in pieces[::2]]
    return _TIGHT_KEY.sub(r"\1: ", "".join(pieces))


def compose(text: str, source: str) -> yaml.Node | None:
    try:
        node: yaml.Node | None = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = 'Write one "key: value" a line, and put quotes round a value that starts with *, @ or #.'
        raise SettingsError(f"{source}{line}: this is not valid YAML ({error.problem}).", remedy) from None
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        raise SettingsError(f"{source}: this is not valid YAML.", 'Write one "key: value" a line.') from None
    return node


def read_document(text: str, source: str) -> Json:
    """The values in a settings file, not yet checked. A key with no value is left out."""
    values = _Reader(source).value(compose(tidied(text), source), schema("config"), 0)
    if values is not None and not isinstance(values, dict):
        raise SettingsError(f"{source}: this is not a list of settings.", 'Write one "key: value" a line.')
    return values or {}


def read_value(text: str, rules: Json, source: str) -> Any:
    """One value, as it would be read in a file."""
    return _Reader(source).value(compose(text, source), rules, 0)


class _Reader:
    def __init__(self, source: str) -> None:
        self._source = source
        self._seen: set[int] = set()

    def value(self, node: yaml.Node | None, rules: Json, depth: int) -> Any:
        if node is None:
            return None
        if id(node) in self._seen:
            raise self._error(node, "aliases (*name) are not read.", "Write the value out.")
        if depth > _MAX_DEPTH:
            raise self._error(node, "this is nested deeper than any setting.", "Take out the extra brackets.")
        self._seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, rules, depth)
        if isinstance(node, yaml.SequenceNode):
            items = (self.value(item, rules.get("items", {}), depth + 1) for item in node.value)
            return [item for item in items if item is not None]
        if getattr(node, "style", None) is None and node.value.lower() in _NULLS:
            return None
        # JSON writes an emoji as two escapes, which YAML leaves apart.
        return _scalar(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), rules)

    def _mapping(self, node: yaml.MappingNode, rules: Json, depth: int) -> Json:
        values: Json = {}
        for key, inner in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a word.", "Put quotes round it.")
            if key.value in values:
                raise self._error(key, f"{quoted(key.value)} is set twice.", "Keep one.")
            values[key.value] = self.value(inner, property_rules(rules, key.value) or {}, depth + 1)
        return {key: value for key, value in values.items() if value is not None}

    def _error(self, node: yaml.Node, cause: str, remedy: str) -> SettingsError:
        return SettingsError(f"{self._source}:{node.start_mark.line + 1}: {cause}", remedy)


def _scalar(text: str, rules: Json) -> Any:
    types, word = types_of(rules), unicodedata.normalize("NFKC", text).strip().lower()
    if "boolean" in types and word in _BOOLEANS:
        return _BOOLEANS[word]
    if types & {"integer", "number"} and re.fullmatch(r"[-+]?[0-9]{1,18}", word):
        return int(word)
    if types & {"integer", "number"} and re.fullmatch(r"[-+]?[0-9]*\.[0-9]+", word) and math.isfinite(float(word)):
        return float(word)
    if types == {"array"}:
        return [_scalar(item.strip(), rules["items"]) for item in _COMMAS.split(text) if item.strip()]
    return word if word in rules.get("enum", ()) else text
