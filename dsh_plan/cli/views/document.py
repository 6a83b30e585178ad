"""A body or a script on stdout, where another program is the likely reader."""

from __future__ import annotations

import io
import re
import sys

from dsh_plan.cli.cells import safe
from dsh_plan.cli.console import complain, stdout
from dsh_plan.text.wording import count

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")


def show_document(text: str) -> None:
    """A pipe gets UTF-8 and `\\n` whatever the locale. It may end at a terminal, so it gets no control characters."""
    console = stdout()
    text, controls = _CONTROL.subn("?", text)
    if sys.stdout and sys.stdout.isatty():
        text = re.sub("[^\t\n]+", lambda run: safe(run[0]), text)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    console.write(text)
    if controls:
        complain("warning", f'{count(controls, "control character")} became "?". The exact text is in --json.')
