"""What a call gives back, and how much room that takes."""

from __future__ import annotations

import json
from dataclasses import dataclass

from dsh_plan.model import Json
from dsh_plan.text.forms import encodable

_LONGEST_ERROR = 2000


@dataclass(frozen=True, slots=True)
class Reply:
    """`text` repeats `data` for hosts that show only text. An error has no `data`."""

    text: str
    data: Json | None


def success(data: Json) -> Reply:
    # A file name that is not UTF-8 would otherwise stop the SDK's writer, and the server with it.
    text = encodable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    return Reply(text, json.loads(text))


def failure(message: str) -> Reply:
    return Reply(encodable(message if len(message) <= _LONGEST_ERROR else f"{message[:_LONGEST_ERROR]}…"), None)


def wire_size(data: Json) -> int:
    """Both copies, in the widest JSON that a host may pass them on in: spaced, and escaped to ASCII."""
    return len(json.dumps([success(data).text, data]))
