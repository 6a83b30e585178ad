"""What a notification says, made fit to be a program's argument."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

# Each trigger, with the title of an event that has none.
TRIGGERS = {
    "ready": "Work is ready",
    "approval": "Approval needed",
    "question": "Your answer is needed",
    "turnComplete": "Turn complete",
    "goal": "A goal has changed",
    "error": "Something failed",
    "workflow": "Run finished",
}
MOST_TITLE, MOST_BODY = 200, 2000

_LINE_END = re.compile("\r\n?|[\x85\u2028\u2029]")
# Controls; marks that reverse the text round them; and what D-Bus, XML or UTF-8 cannot carry.
_UNFIT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Event:
    trigger: str
    title: str = ""
    body: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    title: str
    body: str
    app: str
    sound: bool = True


def compose(events: Sequence[Event], subject: str, app: str, sound: bool) -> Message:
    """One message for all the events. `subject` goes before their titles."""
    title = ", ".join(event.title if event.title.strip() else TRIGGERS[event.trigger] for event in events)
    body = "\n".join(event.body for event in events if event.body)
    title = f"{subject}: {title}" if subject else title
    return Message(_argument(title, MOST_TITLE), _argument(body, MOST_BODY), _argument(app, MOST_TITLE), sound)


def one_line(text: str, most: int) -> str:
    return _clipped(" ".join(_plain(text).split()), most)


def _argument(text: str, most: int) -> str:
    text = _clipped(_plain(text), most)
    # Programs take a dash for an option, and curl takes the others for the name of a file to send.
    return f" {text}" if text.startswith(("-", "@", "<")) else text


def _plain(text: str) -> str:
    return _UNFIT.sub("?", _LINE_END.sub("\n", text))


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
