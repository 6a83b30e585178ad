"""The settings that affect a plan."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dsh_plan.model import LEVELS
from dsh_plan.schemas import defaults, schema

WEIGHTS = {"S": 1, "M": 2, "L": 4}


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    max_package_size: int
    order: tuple[str, ...]
    inherit_importance: bool
    priority_labels: tuple[tuple[str, str], ...]
    hold_labels: tuple[str, ...]
    ignore_files: tuple[str, ...]
    trusted_authors: tuple[str, ...]

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Options:
        """From valid settings, by their names in `config.yaml`. Those left out have their defaults."""
        standard = defaults(schema("config"))
        values = standard | dict(settings)
        return cls(
            max_package_size=int(values["maxPackageSize"]),
            order=_whole_order(values["order"], standard["order"]),
            inherit_importance=values["inheritImportance"],
            priority_labels=tuple(sorted(_label_levels(values["priorityLabels"]))),
            hold_labels=tuple(values["holdLabels"]),
            ignore_files=tuple(values["ignoreFiles"]),
            trusted_authors=tuple(login.lower().removeprefix("@") for login in values["trustedAuthors"]),
        )


def _whole_order(named: list[str], standard: list[str]) -> tuple[str, ...]:
    """Keys that are left out follow. But whoever names all that `momentum` stands ahead of has chosen those instead."""
    is_replaced = {*standard[standard.index("momentum") + 1 :]} <= {*named}
    return tuple(dict.fromkeys([*named, *(key for key in standard if key != "momentum" or not is_replaced)]))


def _label_levels(setting: Mapping[str, str | list[str]]) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for key, value in setting.items():
        if isinstance(value, str):
            pairs.append((key, value) if value in LEVELS else (value, key))
        else:
            pairs += [(label, key) for label in value]
    return pairs
