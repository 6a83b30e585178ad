from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import click

from dsh_plan.cli.console import Span, complain, stdout
from dsh_plan.cli.options import json_option
from dsh_plan.errors import SettingsError
from dsh_plan.gitrepo.git import find_root
from dsh_plan.model import Json
from dsh_plan.settings.check import masked
from dsh_plan.settings.edit import as_yaml, set_value
from dsh_plan.settings.layers import Settings, read_settings
from dsh_plan.settings.places import user_file


@click.group("config")
def command() -> None:
    """Show and change settings.

    The repo's .dsh-plan.yaml overrides your config.yaml, which overrides the defaults.
    """


@command.command("list")
@json_option
def list_settings(as_json: bool) -> None:
    """Print the settings in force, and the file that sets each."""
    settings, console = _in_force(), stdout()
    values = masked(settings.values)
    if as_json:
        console.json(values)
        return
    for key, value in _flattened(values):
        source = settings.source(key)
        console.line(f"{key}: {as_yaml(value)}", Span(f"  # {source}" if source else "", "dim"))


@command.command("get")
@click.argument("key")
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting. KEY may be dotted, as in rules.missing-block."""
    value = masked(_in_force().get(key), key)
    if as_json:
        stdout().json(value)
    else:
        stdout().line(value if isinstance(value, str) else as_yaml(value))


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value")
def set_setting(key: str, value: str) -> None:
    """Change a setting in your config.yaml.

    VALUE is YAML, such as 6, false or '[wontfix, later]'. With null, the default comes back.
    """
    path = user_file()
    written = set_value(path, key, value)
    stdout().line(f"{key}: {as_yaml(masked(written, key))}", Span(f"  # {path}", "dim"))
    try:
        settings = read_settings(find_root(Path.cwd()))
    except SettingsError as error:
        # The change is made, so the repo's broken file is no failure of this command.
        complain("warning", str(error))
        return
    for warning in settings.warnings:
        complain("warning", warning)
    source = settings.source(key)
    if source not in (None, path):
        complain("warning", f"In this repo, {source} overrides it.")


@command.command("path")
def show_path() -> None:
    """Print where your config.yaml is, or would be."""
    stdout().line(str(user_file()))


def _in_force() -> Settings:
    settings = read_settings(find_root(Path.cwd())).checked()
    for warning in settings.warnings:
        complain("warning", warning)
    return settings


def _flattened(values: Json, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in values.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
