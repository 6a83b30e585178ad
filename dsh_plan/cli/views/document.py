"""A body or a script on stdout, where another program is the likely reader."""

from __future__ import annotations

import sys

from dsh_plan.cli.console import stdout


def show_document(text: str) -> None:
    """A file or a pipe gets the exact text, and a terminal gets no control characters."""
    if sys.stdout and sys.stdout.isatty():
        stdout().text(text)
    else:
        stdout().write(text)
