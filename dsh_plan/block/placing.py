"""Put a block at the end of a body, in place of any that it has."""

from __future__ import annotations

import re

from dsh_plan.block.locate import MARKER, Located, locate
from dsh_plan.block.reader import Typed, read_block
from dsh_plan.block.validate import objections
from dsh_plan.block.writer import render_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block, Json
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import leaves

_MOST_BLOCKS = 20
_OPENER = re.compile(r"\s*(?:(?P<fence>`{3,}|~{3,})|<(?P<tag>[a-zA-Z]+)|<!--)")
_BLANK_LINES = re.compile(r"\A(?:[ \t\r]*\n)+")


def with_block(body: str, block: Block) -> str:
    """The body with exactly one block. Examples of blocks stay."""
    text = followed_by(without_blocks(body), render_block(block))
    if errors := read_block(text).errors:
        raise BlockError(f"body, line {errors[0].line}: {errors[0].message}")
    return text


def without_blocks(body: str) -> str:
    """A block's comments, and whatever in it is not a right value, stay behind in a plain HTML comment."""
    text, _ = _taken_apart(body)
    if locate(_unix_view(text)):
        raise BlockError(f"The body has over {_MOST_BLOCKS} blocks.", "Remove them, or put examples in a code fence.")
    return text


def salvaged(body: str) -> Json:
    """The values and list items of a body's blocks that are right, even if others are not."""
    return _taken_apart(body)[1]


def followed_by(body: str, addition: str) -> str:
    """The two with a blank line between. A fence or comment left open is closed, or it would swallow the addition."""
    text = _BLANK_LINES.sub("", body.rstrip())
    if not text:
        return addition
    last = leaves(f"{_unix_view(text)}\n\n.")[-1]
    if last.start < len(text) and (opener := _OPENER.match(text, last.start)):
        text += "\n" + (opener["fence"] or (f"</{opener['tag']}>" if opener["tag"] else "-->"))
    return f"{text}\n\n{addition}"


def _unix_view(text: str) -> str:
    """With `\\n` line ends, and every character at its old offset."""
    return text.replace("\r\n", " \n").replace("\r", "\n")


def _taken_apart(text: str) -> tuple[str, Json]:
    values: Json = {}
    for _ in range(_MOST_BLOCKS):
        if not (located := locate(view := _unix_view(text))):
            break
        start, end, inner = _extent(view, located)
        before, after = text[:start] + _salvage(inner, values), text[end:]
        if not before.rpartition("\n")[2].strip() and not after.partition("\n")[0].strip():
            before, after = before.rstrip() + "\n\n", _BLANK_LINES.sub("", after)
        text = before + after
    return text, values


def _extent(text: str, located: Located) -> tuple[int, int, str]:
    """Where the block starts and ends, and what stands between its marker and its `-->`."""
    marker = located.marker
    start = len(text) - len(text.split("\n", marker.line - 1)[-1]) + marker.column - 1
    rest = MARKER.sub("", text[start:], count=1)
    inner = rest.partition("-->")[0]
    # After a blank line, an arrow at the end of a line that cannot be read is part of the prose.
    ends_in_prose = re.search(r"\n\s*\n", inner) and inner.rpartition("\n")[2].strip() and read_block(text).errors
    if not ends_in_prose and (located.lines is not None or located.findings[0].rule == "too-large"):
        return start, text.index("-->", start) + len("-->"), inner
    # With no end to go by, only what is plainly the block's is taken: its keys, and dash lists under an empty one.
    keys = "|".join(re.sub("(?=[A-Z])", "[ _-]?", name) for name in schema("block")["properties"])
    # An arrow ends the value, unless a line soon after has the block's real end.
    value = r"(?:[ \t]*\n[ \t]*- .*)+|.*(?=(?:\n.+){0,100}?\n[ \t]*-->)|.*?(?=-->)|.*"
    entry = rf"[ \t]*(?:\n[ \t]*)?(?:{keys}) *[:：](?:{value})"
    _, own, after = re.split(rf"(?i)\A((?:{entry})*)(?:\s*-->)?", rest, maxsplit=1)
    return start, len(text) - len(after), re.sub("(?<!-)--+>", "->", own) + "\n"


def _salvage(inner: str, values: Json) -> str:
    """Add a block's right values to `values`, and return a comment with all else that it holds."""
    located, lines = locate(f"<!-- dsh-plan {inner}-->"), dict(enumerate(inner.split("\n"), 1))
    assert located
    typed = Typed(located, {})
    for key, value in typed.values.items():
        faulty = {objection.item for objection in objections({key: value.data})} if value.data else set()
        if isinstance(value.data, list):
            right = (item for at, item in enumerate(value.data) if at not in faulty)
            values[key] = list(dict.fromkeys([*values.get(key, ()), *right]))
        elif value.data and (faulty or values.setdefault(key, value.data) != value.data):
            continue
        own = {line.line for line in typed.entries[key].lines}
        if not faulty and not value.errors and all(lines[at].strip() for at in range(min(own), max(own))):
            comments = {one.line: one.text.rjust(len(lines[one.line].rstrip())) for one in value.comments}
            lines = {at: line for at, line in (lines | comments).items() if at in comments or at not in own}
    left = "\n".join(lines.values())
    return f"<!-- From the old block:{left}-->" if left.strip("- \t\n") else ""
