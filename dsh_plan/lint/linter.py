"""Lint one text: refuse what cannot be read, read the block, ask for one where it is wanted."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from dsh_plan.block.locate import MARKER
from dsh_plan.block.reader import Typed, read_block
from dsh_plan.block.source import Piece
from dsh_plan.disk import MAX_DRAFT_BYTES, decode
from dsh_plan.model import Block, Finding, Json, Severity
from dsh_plan.text.markdown import leaves, unix_lines

# What the `rules` setting may make of a warning.
LEVELS: dict[str, Severity | None] = {"off": None, "warning": "warning", "error": "error"}

# A full-width space leaves a "0" in UTF-16 without its zero bytes, and an "@" in Shift JIS.
_MARKER_BYTES = re.compile(rb"<!---?[^!-/1-?A-~]{0,200}dsh-plan(?![a-z1-9_]|-[a-z])", re.IGNORECASE)
_OVERLAP = 1024


@dataclass(frozen=True, slots=True)
class Report:
    """The result for one file. `block` is None where there is none, or the sync would not use it.

    `typed` is None only where there is no block at all.
    """

    path: str
    block: Block | None = None
    findings: tuple[Finding, ...] = ()
    text: str = field(default="", repr=False)
    typed: Typed | None = field(default=None, repr=False, compare=False)

    @property
    def has_errors(self) -> bool:
        return any(finding.severity == "error" for finding in self.findings)

    def to_json(self) -> Json:
        return {
            "path": self.path,
            "block": self.block and self.block.to_json(),
            "findings": [finding.to_json() for finding in self.findings],
        }


def lint_text(text: str, *, path: str = "-", missing_block: Severity | None = None) -> Report:
    """The errors in a Markdown text. `missing_block` is how grave it is to have no block; None if that is fine."""
    text = unix_lines(text.lstrip("\ufeff"))
    reading = read_block(text)
    findings = reading.errors
    if reading.line is None and missing_block:
        findings = (_missing_block(text, missing_block),)
    return Report(path, reading.block, findings, text if findings or reading.typed else "", reading.typed)


def lint_bytes(data: bytes, *, path: str = "-", missing_block: Severity | None = None) -> Report:
    """Lint a file's content. A file that needs no block and has none passes, whatever its size or encoding."""
    if not missing_block and not may_hold_block([data]):
        return Report(path)
    if len(data) > MAX_DRAFT_BYTES:
        return Report(path, None, (Finding(1, 1, "too-large", "the file is over 2 MiB; move the bulk elsewhere"),))
    try:
        text = decode(data)
        fault = "\0" in text and "the file is not text, or is UTF-16 with no byte order mark; save it as UTF-8"
        bad_at = text.find("\0")
    except UnicodeDecodeError as error:
        text = decode(data, "replace")
        fault = "the file is not text in a readable encoding (UTF-8, or UTF-16 with a BOM); save it as UTF-8"
        bad_at = len(decode(error.object[: error.start], "replace"))
    if not fault:
        return lint_text(text, path=path, missing_block=missing_block)
    if not missing_block and read_block(text.replace("\0", "")).line is None:
        return Report(path)
    before = unix_lines(text[:bad_at])
    return Report(path, None, (Piece.at(before, len(before), len(before)).error("encoding", fault),))


def may_hold_block(chunks: Iterable[bytes]) -> bool:
    """Whether some bytes have the marker, in any encoding that keeps ASCII or pads it with zeros."""
    tail = b""
    for chunk in chunks:
        window = tail + chunk.replace(b"\0", b"")
        if _MARKER_BYTES.search(window):
            return True
        tail = window[-_OVERLAP:]
    return False


def _missing_block(text: str, severity: Severity) -> Finding:
    if example := MARKER.search(text):
        place = Piece.at(text, example.start(), example.end())
        message = "no block: this one is inside code or a quotation, so it is only an example; move it out"
        # Only a fence that is never closed takes in a paragraph added at the end.
        last = leaves(f"{text}\n\n.")[-1]
        if last.kind == "fence" and last.start < example.start():
            line = Piece.at(text, last.start, last.start).line
            message = f"no block: the code fence on line {line} is never closed, and takes this one in; close the fence"
        return Finding(place.line, place.column, "missing-block", message, severity, len(place.text))
    message = 'no block; end the text with the lines "<!-- dsh-plan", "v: 1", "areas: [...]", "size: M" and "-->"'
    return Finding(1, 1, "missing-block", message, severity)
