"""The user's own notifier: `notify.customCommand`."""

from __future__ import annotations

import os
import re
import shlex
import sys
from pathlib import PureWindowsPath

from dsh_plan.errors import SettingsError
from dsh_plan.notify.courier import Call
from dsh_plan.notify.message import Message

_PLACEHOLDER = re.compile(r"\{(title|body|app)\}")
_UNTRUSTED = re.compile(r"\{(?:title|body)\}")
# Programs, and the option after which each takes a script.
_SCRIPT_OPTIONS = {
    r"(?:ba|da|k|z|fi|c|tc|a)?sh|python[\d.]*": r"-[a-zA-Z]*c",
    r"osascript|node|perl|ruby": r"-[a-z]*e|--eval",
}
# These read all their arguments as one line of code. PowerShell does not with -File.
_READS_A_LINE = re.compile(r"cmd|powershell|pwsh|ssh|.*\.(?:bat|cmd)")


def custom_call(command: str, message: Message) -> Call:
    """Split first and filled in one pass, so that a title is never more than a part of one argument."""
    values = {"title": message.title, "body": message.body, "app": message.app}
    words = [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in _words(command)]
    return Call(words, {f"DSH_PLAN_{name.upper()}": value for name, value in values.items()})


def _words(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise SettingsError(f"notify.customCommand cannot be split: {str(error).lower()}.", "Mend it.") from None
    if not words:
        raise SettingsError("notify.channel is custom, but notify.customCommand is empty.", "Set it.")
    if any(map(_UNTRUSTED.search, _code(words))):
        raise SettingsError(
            "notify.customCommand has {title} or {body} where it would be run as code.",
            "Make it an argument of its own, or read DSH_PLAN_TITLE and DSH_PLAN_BODY from the environment.",
        )
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111 - a Path would respell a URL


def _code(words: list[str]) -> list[str]:
    """The words that are a program's name or a script, as far as can be told."""
    names = [PureWindowsPath(word).name.lower().removesuffix(".exe") for word in words]
    if _READS_A_LINE.fullmatch(names[0]) and "-file" not in map(str.lower, words):
        return words
    code, option = [words[0]], None
    for word, name, following in zip(words, names, words[1:], strict=False):
        if option and re.fullmatch(option, word):
            code.append(following)
        elif own := [option for program, option in _SCRIPT_OPTIONS.items() if re.fullmatch(program, name)]:
            option = own[0]
        elif word not in code and re.search(r"[./]", word):
            # A script's file: the options after it are the script's own.
            option = None
    return code
