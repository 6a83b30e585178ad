"""Remedies as the page offers them: a button where the terminal names a command or a flag."""

from __future__ import annotations

import re
from itertools import pairwise

from dsh_plan.errors import Action, DshPlanError, Message, worded
from dsh_plan.model import Json

# By action, the words on its button, which stands in the sentence. `static/actions.js` has what each does.
_BUTTONS = {
    "next": "The plan",
    "plan": "The plan",
    "sync": "Sync",
    "why": "The card of #{}",
    "done": "Done",
    "stop-current": "Give back",
    "stop": "Give back {}",
    "force": "Start anyway",
    "worktree": "a new worktree",
    "no-worktree": "start on a new branch",
    "no-branch": "no branch",
    "stack": "a stacked branch",
}
_TEXTS = {"go-to-clone": "Open the board in one"}


def offered(message: Message, *, offline: bool) -> list[str | Json]:
    """Text and buttons. What the board cannot do stays a command."""

    def part(own: str | Action) -> str | Json:
        if isinstance(own, str) or own.name not in _BUTTONS or (offline and own.name == "sync"):
            return worded((own,), _TEXTS)
        return {"action": own.name, "values": list(own.values), "words": worded((own,), _BUTTONS)}

    parts = [part(own) for own in ((message,) if isinstance(message, str) else message)]
    for at, (text, button) in enumerate(pairwise(parts)):
        if isinstance(text, str) and not isinstance(button, str):
            # One runs a command, but not a button.
            parts[at] = re.sub(r"\bRun $", "Use ", re.sub(r"\brun $", "use ", text))
    return parts


def failure(error: DshPlanError | OSError, *, offline: bool) -> Json:
    """`error` is for programs, and `parts` for the page."""
    if not isinstance(error, DshPlanError):
        return {"error": str(error)}
    cause, remedy = (offered(part, offline=offline) for part in error.parts)
    return {"error": str(error), "parts": [*cause, " ", *remedy]}
