"""Ask on a terminal for what a draft needs and its flags did not give."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import partial

import click

from dsh_plan.authoring.draft import checked_title
from dsh_plan.block.given import checked_value
from dsh_plan.cli.console import complain, stderr
from dsh_plan.cli.views.writing import AREAS_SHOWN
from dsh_plan.errors import BlockError
from dsh_plan.model import Json
from dsh_plan.schemas import schema
from dsh_plan.text.wording import listed

_FLAGS = {"title": "--title", "areas": "--area", "size": "--size"}


def completed(values: Json, vocabulary: Sequence[str], may_ask: bool) -> Json:
    missing = [key for key in _FLAGS if not values[key]]
    if missing and not (may_ask and sys.stdin and sys.stdin.isatty()):
        example = '--title "Renew tokens" --area auth --size S'
        raise click.UsageError(f"Give {listed([_FLAGS[key] for key in missing])}, as in: {example}")
    # A bad flag is reported before the questions, so that no answer is typed in vain.
    checks = {key: checked_title if key == "title" else partial(checked_value, key) for key in values}
    for key in values if missing else ():
        if key not in missing:
            checks[key](values[key])
    for key in missing:
        if key == "areas" and vocabulary:
            stderr().line(f"Areas in use: {listed(vocabulary, most=AREAS_SHOWN)}.")
        about = schema("block")["properties"].get(key)
        values[key] = _ask(key.capitalize() + (f", {about['description']}" if about else ""), checks[key])
    return values


def _ask(question: str, check: Callable[[str], object]) -> object:
    while True:
        stderr().write(f"{question}: ")
        if not (answer := sys.stdin.readline()):
            stderr().line()
            raise click.Abort
        try:
            if value := check(answer):
                return value
        except BlockError as error:
            complain("error", str(error))
