"""The record of notifications that did not appear. It never grows beyond two small files."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from dsh_plan.notify.message import one_line
from dsh_plan.settings.places import data_folder

MOST_BYTES = 64 * 1024
_MOST_LINE = 1000
_SECRET_NAME = re.compile("TOKEN|KEY|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


def log_path() -> Path:
    return data_folder() / "notify.log"


def write_log(path: Path, text: str) -> None:
    """One line, in one write, so that those of several processes do not mix."""
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(without_secrets(text), _MOST_LINE)}\n".encode()
    with suppress(OSError):
        if path.stat().st_size + len(line) > MOST_BYTES:
            path.replace(f"{path}.1")
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            file.write(line)


def without_secrets(text: str, others: Sequence[str] = ()) -> str:
    """An agent's last words or a notifier's complaint may quote the environment."""
    own = (value for name, value in os.environ.items() if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name))
    for secret in sorted([*own, *others], key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
