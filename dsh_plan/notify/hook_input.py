"""The JSON that the hooks of Claude Code, Codex and Gemini CLI are given, read as a message."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from dsh_plan.errors import DshPlanError
from dsh_plan.notify.log import without_secrets
from dsh_plan.notify.message import one_line

_MOST_BODY = 300
# The first that holds text is the body. An agent's last words say more than the `error`, which is a code.
_LAST_WORDS = ("last_assistant_message", "last-assistant-message", "prompt_response")
_BODY_KEYS = ("body", "message", *_LAST_WORDS, "error_details", "error")
_TOOL_KEYS = ("command", "file_path", "url", "description", "plan")


@dataclass(frozen=True, slots=True)
class HookInput:
    """`project` is the name of the agent's folder."""

    title: str = ""
    body: str = ""
    project: str = ""
    subagent: bool = False


def read_hook_input(text: str) -> HookInput:
    """A field that is missing or of another type is passed over, since each agent and version has its own."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DshPlanError(f"The hook's input is {'not a JSON object' if text.strip() else 'empty'}.")
    return HookInput(
        title=without_secrets(_first(fields, "title")),
        body=one_line(without_secrets(_first(fields, *_BODY_KEYS) or _tool_use(fields)), _MOST_BODY),
        project=PureWindowsPath(_first(fields, "cwd")).name,
        subagent=bool(_first(fields, "agent_id")) or _first(fields, "hook_event_name").startswith("Subagent"),
    )


def _tool_use(fields: dict[str, Any]) -> str:
    given = fields.get("tool_input")
    questions = given.get("questions") if isinstance(given, dict) else None
    if isinstance(questions, list) and questions and (question := _first(questions[0], "question")):
        return question
    return ": ".join(filter(None, [_first(fields, "tool_name"), _first(given, *_TOOL_KEYS)]))


def _first(fields: Any, *keys: str) -> str:
    values = (fields.get(key) for key in keys) if isinstance(fields, dict) else ()
    return next((value for value in values if isinstance(value, str) and value.strip()), "")
