"""The `notify` settings in the user's file, and the form for them, which comes from the schema."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dsh_plan.disk import write_atomically
from dsh_plan.errors import ArgumentError, SettingsError
from dsh_plan.model import Json
from dsh_plan.schemas import defaults, property_rules, schema
from dsh_plan.settings.check import check, check_interval, masked, unknown_key
from dsh_plan.settings.document import read_document
from dsh_plan.settings.edit import as_yaml, set_value
from dsh_plan.settings.layers import Layer, Settings, read_text

# It runs a program, so no page may set it.
_FILE_ONLY = "customCommand"
_saving = threading.Lock()


def read(path: Path) -> Json:
    """As they may be shown."""
    layers = (Layer(path, read_document(read_text(path), str(path))),) if os.path.lexists(path) else ()
    values: Json = masked(Settings(layers).checked().values.get("notify", {}))
    return values


def form(path: Path) -> Json:
    values = dict(_flat(read(path)))
    return {"file": str(path), "fields": [field | {"value": values.get(field["key"])} for field in _fields(_rules())]}


def save(path: Path, given: Json) -> Json:
    """Keys that are left out stay as they are, and null brings a default back. All are saved, or none."""
    with _saving:
        now, standard = dict(_flat(read(path))), dict(_flat(defaults(_rules())))
        _check(given, now)
        original = path.read_bytes() if path.exists() else b""
        try:
            for key, value in _flat(given):
                if value is None or value != now.get(key):
                    set_value(path, f"notify.{key}", as_yaml(None if value == standard.get(key) else value))
        except SettingsError:
            if path.exists() and path.read_bytes() != original:
                write_atomically(path, original)
            raise
        return read(path)


def _check(given: Json, now: Json) -> None:
    if given.get(_FILE_ONLY, now.get(_FILE_ONLY)) != now.get(_FILE_ONLY):
        raise ArgumentError(f"notify.{_FILE_ONLY} runs a program, so the board cannot set it.", "Set it in the file.")
    changed = {key: value for key, value in _flat(given) if value != now.get(key)}
    try:
        check({"notify": _without_nulls(given, _rules(), "notify")}, "Nothing was saved")
        check_interval(changed, "Nothing was saved")
    except SettingsError as error:
        raise ArgumentError(str(error)) from None
    for key, value in changed.items():
        if isinstance(value, str) and not value.strip():
            raise ArgumentError(f"Nothing was saved: notify.{key} cannot be empty.", "Type a name.")


def _without_nulls(values: Json, rules: Json, parent: str) -> Json:
    kept = {}
    for name, value in values.items():
        if (inner := property_rules(rules, name)) is None:
            raise SettingsError(unknown_key(f"{parent}.{name}", rules))
        if isinstance(value, str) and "\0" in value:
            raise SettingsError(f"{parent}.{name} cannot hold a NUL character.", "Take it out.")
        if value is not None or inner.get("type") == "object":
            is_group = isinstance(value, dict) and inner.get("type") == "object"
            kept[name] = _without_nulls(value, inner, f"{parent}.{name}") if is_group else value
    return kept


def _rules() -> Json:
    rules: Json = schema("config")["properties"]["notify"]
    return rules


def _fields(rules: Json, prefix: str = "") -> Iterator[Json]:
    for name, inner in rules.get("properties", {}).items():
        if inner.get("type") == "object":
            yield from _fields(inner, f"{prefix}{name}.")
        else:
            facts = {key: inner.get(key) for key in ("type", "enum", "minimum", "maximum", "default", "description")}
            yield {"key": prefix + name, "readOnly": name == _FILE_ONLY} | facts


def _flat(values: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        yield from _flat(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]
