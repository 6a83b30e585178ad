"""Read the settings files and lay them over the defaults."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from dsh_plan.disk import decode, is_inside
from dsh_plan.errors import SettingsError
from dsh_plan.model import Json
from dsh_plan.schemas import defaults, property_rules, schema
from dsh_plan.settings.check import check, check_globs, unknown_key
from dsh_plan.settings.places import REPO_FILE, user_file
from dsh_plan.text.wording import nearest

# Every hook reads the files, and PyYAML takes seconds over a large one.
MAX_FILE_BYTES = 32 * 1024


class Layer(NamedTuple):
    """The values that one file sets. `ignored` are the keys that it may not set."""

    path: Path
    values: Json
    ignored: tuple[str, ...] = ()


class Settings(NamedTuple):
    """The settings in force. A later layer wins."""

    layers: tuple[Layer, ...] = ()

    @property
    def values(self) -> Json:
        values = defaults(schema("config"))
        for layer in self.layers:
            values = _merged(values, layer.values)
        return values

    @property
    def warnings(self) -> list[str]:
        return [f"{layer.path}: {warning}" for layer in self.layers for warning in _warnings(layer)]

    def checked(self) -> Settings:
        for layer in self.layers:
            if layer.values:
                check(layer.values, str(layer.path))
        return self

    def get(self, key: str) -> Any:
        """The value of a dotted key; None for a setting that has none."""
        return _at(self.values, split_key(key)[0])

    def source(self, key: str) -> Path | None:
        """The file that has the last word on a dotted key; None for a default."""
        parts = split_key(key)[0]
        return next((layer.path for layer in reversed(self.layers) if _at(layer.values, parts) is not None), None)


def read_settings(root: Path | None) -> Settings:
    """The user's settings and those of the work tree at `root`. Call `checked` before trusting their values."""
    layers = [Layer(path, _read(path))] if os.path.lexists(path := user_file()) else []
    if root and os.path.lexists(path := root / REPO_FILE):
        if not is_inside(path, root):
            raise SettingsError(f"{path} is a link that leads out of the work tree.", "Replace it with a file.")
        values, rules = _read(path), schema("config")["properties"]
        ignored = tuple(key for key in values if key in rules and not rules[key].get("x-repo"))
        layers.append(Layer(path, {key: value for key, value in values.items() if key not in ignored}, ignored))
    return Settings(tuple(layers))


def split_key(key: str) -> tuple[list[str], Json]:
    """The parts of a dotted key, and its schema. Where keys are free, as labels are, the rest is one part."""
    parts: list[str] = []
    rules, rest = schema("config"), key
    while rest or not parts:
        name, _, after = rest.partition(".")
        if isinstance(rules.get("additionalProperties"), dict):
            name, after = rest, ""
        inner = property_rules(rules, name)
        if inner is None:
            raise SettingsError(unknown_key(".".join([*parts, name]), rules))
        parts, rules, rest = [*parts, name], inner, after
    return parts, rules


def read_text(path: Path) -> str:
    try:
        if path.is_fifo():
            raise SettingsError(f"{path} is a pipe, which could keep every command waiting.", "Replace it with a file.")
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise SettingsError(f"{path} is over 32 KiB, too large for settings.", "Shorten it, or remove it.")
        if "\0" not in (text := decode(data)):
            return text
    except OSError as error:
        raise SettingsError(
            f"Cannot read {path}: {error.strerror}.", "Make it a readable file, or remove it."
        ) from None
    except UnicodeDecodeError:
        pass
    raise SettingsError(f"{path} is not text in a readable encoding.", "Save it as UTF-8.")


def _warnings(layer: Layer) -> Iterator[str]:
    for key in layer.ignored:
        yield f"{key} is ignored, because a repo may not set it. Set it in {user_file()}."
    # An unknown rule is no error: a repo's file also serves people whose version has more rules.
    rules, names = layer.values.get("rules"), schema("config")["properties"]["rules"]["x-warnings"]
    for name in rules if isinstance(rules, dict) else ():
        if name not in names:
            remedy = f' Did you mean "{close}"?' if (close := nearest(name, names)) else ""
            yield f"rules.{name} is ignored, because the linter has no such warning.{remedy}"


def _read(path: Path) -> Json:
    from dsh_plan.settings.document import read_document

    values = read_document(read_text(path), str(path))
    # The linter uses `drafts` before it pays for a full check.
    check_globs(values, str(path))
    return values


def _merged(under: Json, over: Json) -> Json:
    both = (key for key in over if isinstance(under.get(key), dict) and isinstance(over[key], dict))
    return under | over | {key: _merged(under[key], over[key]) for key in both}


def _at(values: Any, parts: list[str]) -> Any:
    for part in parts:
        values = values.get(part) if isinstance(values, dict) else None
    return values
