"""Put a block at the end of a body, in place of any that it has."""

from __future__ import annotations

import re

from dsh_plan.block.locate import Located, locate
from dsh_plan.block.reader import read_block
from dsh_plan.block.writer import render_block
from dsh_plan.errors import BlockError
from dsh_plan.model import Block
from dsh_plan.schemas import schema
from dsh_plan.text.markdown import leaves, unix_lines

_MOST_BLOCKS = 20
_OPENER = re.compile(r"\s*(?:(?P<fence>`{3,}|~{3,})|<(?P<tag>[a-zA-Z]+)|<!--)")
_BLANK_LINES = re.compile(r"\A(?:[ \t]*\n)+")


def with_block(body: str, block: Block) -> str:
    """The body with `\\n` line ends and exactly one block. Examples of blocks stay."""
    text = followed_by(without_blocks(body), render_block(block))
    if errors := read_block(text).errors:
        raise BlockError(f"body, line {errors[0].line}: {errors[0].message}")
    return text


def without_blocks(body: str) -> str:
    text = unix_lines(body)
    for _ in range(_MOST_BLOCKS):
        located = locate(text)
        if located is None:
            return text
        start, end = _extent(text, located)
        before, after = text[:start], text[end:]
        if not before.rpartition("\n")[2].strip() and not after.partition("\n")[0].strip():
            before, after = before.rstrip() + "\n\n", _BLANK_LINES.sub("", after)
        text = before + after
    raise BlockError(f"The body has {_MOST_BLOCKS} blocks or more.", "Remove them, or put examples in a code fence.")


def followed_by(body: str, addition: str) -> str:
    """The two with a blank line between. A fence or comment left open is closed, or it would swallow the addition."""
    text = _BLANK_LINES.sub("", body.rstrip())
    if not text:
        return addition
    last = leaves(f"{text}\n\n.")[-1]
    if last.start < len(text) and (opener := _OPENER.match(text, last.start)):
        text += "\n" + (opener["fence"] or (f"</{opener['tag']}>" if opener["tag"] else "-->"))
    return f"{text}\n\n{addition}"


def _extent(text: str, located: Located) -> tuple[int, int]:
    marker = located.marker
    start = len(text) - len(text.split("\n", marker.line - 1)[-1]) + marker.column - 1
    if located.lines is not None or located.findings[0].rule == "too-large":
        return start, text.index("-->", start) + len("-->")
    # With no end to go by, only what is plainly the block's is taken: its keys, and dash lists under an empty one.
    keys = "|".join(re.sub("(?=[A-Z])", "[ _-]?", name) for name in schema("block")["properties"])
    entry = rf"\s*(?:{keys}) *[:：](?:(?:[ \t]*\n[ \t]*- .*)+|.*?(?=-->(?!.*(?:\n.+)*?\n[ \t]*-->))|.*)"
    own = re.compile(rf"(?:\s*dsh-plan)?(?:{entry})*(?:\s*-->)?", re.IGNORECASE).match(text, start + len(marker.text))
    return start, own.end() if own else start + len(marker.text)
