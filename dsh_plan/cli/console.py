"""The only way out to stdout and stderr. Issue text passes through `safe`, so that it cannot steer the terminal."""

from __future__ import annotations

import errno
import json
import os
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple, TextIO

from dsh_plan.cli.cells import cut, safe, width, wrapped

_BAR = 24
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
_PIPE_WIDTH = 120
_NARROWEST, _WIDEST = 40, 160
_GAP = "  "
_LEAST_STRETCH = 24


class Span(NamedTuple):
    text: str
    style: str = ""
    link: str = ""


Cell = Span | str


class Console:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self.is_terminal = bool(stream and stream.isatty()) and os.environ.get("TERM") != "dumb"
        self.has_colour = self.is_terminal and not os.environ.get("NO_COLOR")
        self.width = min(_WIDEST, max(_NARROWEST, self._columns()))

    def write(self, text: str) -> None:
        """Text that is known to be safe. When the reader has gone, the command goes on and keeps its exit status."""
        if not self._stream:
            return
        try:
            self._stream.write(text)
            self._stream.flush()
        except OSError as error:
            # Python would try again to flush it on the way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
            # Windows reports a closed pipe as EINVAL.
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise

    def json(self, document: Any) -> None:
        """In ASCII, so that it survives any locale."""
        self.write(json.dumps(document, indent=2 if self.is_terminal else None).replace("\x7f", r"\u007f") + "\n")

    def text(self, text: str) -> None:
        """Whole lines as they are, with their tabs and trailing spaces."""
        self.write("\n".join("\t".join(map(safe, line.split("\t"))) for line in text.split("\n")))

    def line(self, *cells: Cell) -> None:
        self.write("".join(map(self._painted, cells)).rstrip(" ") + "\n")

    def heading(self, title: str, *more: Cell) -> None:
        self.line()
        self.line(Span(title, "bold"), *more)

    def paragraph(self, text: Cell, *lead: Cell) -> None:
        """Wrapped on a terminal, with later lines indented to stand under the first."""
        span, indent = _span(text), sum(width(_span(cell).text) for cell in lead)
        lines = wrapped(safe(span.text), self.width - indent) if self.is_terminal else [span.text]
        for at, line in enumerate(lines):
            self.line(*([" " * indent] if at else lead), span._replace(text=line))

    def table(self, rows: Sequence[Sequence[Cell]], stretch: int) -> None:
        """Indented columns, less the empty ones. To make the lines fit, `stretch` is cut, and then the last."""
        cells = [[span._replace(text=safe(span.text)) for span in map(_span, row)] for row in rows]
        widths = [max(width(span.text) for span in column) for column in zip(*cells, strict=True)]
        for column in (stretch, -1) if cells else ():
            excess = sum(own + len(_GAP) for own in widths if own) - self.width
            least = max(_LEAST_STRETCH, self.width * 2 // 5) if column == stretch else _LEAST_STRETCH // 2
            widths[column] = min(widths[column], max(least, widths[column] - excess))
        for row in cells:
            line: list[Cell] = []
            for span, most in zip(row, widths, strict=True):
                text = cut(span.text, most)
                line += [_GAP, span._replace(text=text), " " * (most - width(text))] if most else []
            self.line(*line)

    def _painted(self, cell: Cell) -> str:
        span = _span(cell)
        text = safe(span.text)
        if self.has_colour and text and span.style:
            text = f"\x1b[{';'.join(_STYLES[name] for name in span.style.split())}m{text}\x1b[0m"
        if self.has_colour and text and span.link:
            text = f"\x1b]8;;{safe(span.link)}\x1b\\{text}\x1b]8;;\x1b\\"
        return text

    def _columns(self) -> int:
        # Some containers and CI runners set it to 0, for "unknown".
        if (given := os.environ.get("COLUMNS", "")[:9]).isdecimal() and int(given):
            return int(given)
        try:
            return (os.get_terminal_size(self._stream.fileno()).columns or 80) if self._stream else _PIPE_WIDTH
        except (OSError, ValueError):
            return _PIPE_WIDTH


def _span(cell: Cell) -> Span:
    return Span(cell) if isinstance(cell, str) else cell


def stdout() -> Console:
    return Console(sys.stdout)


def stderr() -> Console:
    return Console(sys.stderr)


def complain(severity: str, message: str) -> None:
    """An `error` or a `warning`, for each line of the message."""
    console, style = stderr(), "bold red" if severity == "error" else "bold yellow"
    for line in message.split("\n") if severity == "error" else [message]:
        console.line(Span(f"{severity}:", style), " ", line)


class ProgressBar:
    """One line that is drawn over and over on a terminal, and leaves nothing behind."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._shown = ""

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        # A hook that shows no progress should not pay for this import.
        from dsh_plan.sync.report import stage_words

        text = stage_words(stage)
        if total:
            filled = _BAR * min(done, total) // total
            text += f" [{'#' * filled}{'-' * (_BAR - filled)}] {done:,}/{total:,}"
            text += f", {total - done:,} left" if done < total else ""
        else:
            text += f": {done:,}" if done else "..."
        self._draw(cut(text, self._console.width - 1))

    def clear(self) -> None:
        self._draw("")

    def _draw(self, text: str) -> None:
        if self._console.is_terminal and text != self._shown:
            self._console.write(f"\r{text.ljust(len(self._shown))}\r")
            self._shown = text


def show_document(text: str) -> None:
    """A file or a pipe gets the exact text, and a terminal gets no control characters."""
    if sys.stdout and sys.stdout.isatty():
        stdout().text(text)
    else:
        stdout().write(text)
