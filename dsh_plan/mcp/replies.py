"""What a call gives back, and how much room that takes."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

from dsh_plan.model import Json
from dsh_plan.text.forms import encodable

_WORDINGS = (
    (r"To start it anyway, add --force\.", "Only the user can start it anyway, with `dsh-plan start --force`."),
    (
        r"`dsh-plan depend (\d+) --on (\d+) --remove`",
        r'issue_plan_update with action "undepend", issue \1 and dependsOn [\2]',
    ),
    (r"`dsh-plan (done|stop|clear) ([\w-]+)`", r'issue_plan_update with action "\1" and issue "\2"'),
    (r"`dsh-plan (done|stop)`", r'action "\1"'),
    (r"`dsh-plan why (\d+)`", r"issue_plan_read with issues [\1]"),
    (r"`dsh-plan (?:next|plan)`", "issue_plan_read"),
    (r"`dsh-plan sync`", "issue_plan_read with refresh: true"),
    (r"leave out --worktree", "leave out worktree"),
    (r"(?<= )--worktree\b", "worktree: true"),
    (r"(?<= )--no-branch\b", "noBranch: true"),
    (r"Run it in one,", "Give a cwd in one,"),
    (r"name the repo with -R OWNER/REPO", 'give cwd, a folder in the clone, or repo, as "OWNER/REPO"'),
    (r"add -R ([\w.-]+/[\w.-]*[\w-])", r'give repo "\1"'),
    (r"^-R ", "repo "),
)

_LONGEST_ERROR = 2000


@dataclass(frozen=True, slots=True)
class ToolReply:
    """`text` repeats `data` for hosts that show only text. An error has no `data`."""

    text: str
    data: Json | None


def success(data: Json) -> ToolReply:
    # A file name that is not UTF-8 would otherwise stop the SDK's writer, and the server with it.
    text = encodable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    return ToolReply(text, json.loads(text))


def failure(message: str) -> ToolReply:
    return ToolReply(encodable(message if len(message) <= _LONGEST_ERROR else f"{message[:_LONGEST_ERROR]}…"), None)


def wire_size(data: Json) -> int:
    """Both copies, in the widest JSON that a host may pass them on in: spaced, and escaped to ASCII."""
    return len(json.dumps([success(data).text, data]))


def for_agents(message: str) -> str:
    for pattern, wording in _WORDINGS:
        message = re.sub(pattern, wording, message)
    return message
