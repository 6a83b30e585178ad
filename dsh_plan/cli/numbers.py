"""Options that take a whole number."""

from __future__ import annotations

from collections.abc import Callable

import click


def within(least: int, most: int | None = None) -> Callable[[click.Context, click.Parameter, int | None], int | None]:
    """An option's callback, in place of `click.IntRange`, whose help and errors say `x>=1`."""

    def check(_context: click.Context, _parameter: click.Parameter, number: int | None) -> int | None:
        if number is not None and (number < least or (most is not None and number > most)):
            span = f"of at least {least}" if most is None else f"from {least} to {most}"
            raise click.BadParameter(f"give a number {span}, not {number}.")
        return number

    return check
