"""The sync's progress bar."""

from __future__ import annotations

from dsh_plan.cli.cells import cut
from dsh_plan.cli.console import Console

_BAR = 24
STAGE_WORDS = {
    "judgments": "Asking the decision model",
    "index": "Indexing the issues",
    "another start": "Waiting for another start",
    "repo": "Asking GitHub",
    "another sync": "Waiting for another sync of this repo",
}


class ProgressBar:
    """One line that is drawn over and over on a terminal, and leaves nothing behind."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._shown = ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        text = STAGE_WORDS.get(stage, f"Fetching {stage}")
        if total:
            filled = _BAR * min(done, total) // total
            text += f" [{'#' * filled}{'-' * (_BAR - filled)}] {done:,}/{total:,}"
        else:
            text += f": {done:,}" if done else "..."
        self._draw(cut(text, self._console.width - 1))

    def clear(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        if self._console.is_terminal and text != self._shown:
            self._console.write(f"\r{text.ljust(len(self._shown))}\r")
            self._shown = text
