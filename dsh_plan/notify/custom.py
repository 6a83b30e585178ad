"""The user's own notifier: `notify.customCommand`."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import PureWindowsPath

from dsh_plan.errors import SettingsError
from dsh_plan.notify.detached import Call
from dsh_plan.notify.message import Message

_PLACEHOLDER = re.compile(r"\{(title|body|app)\}")
_UNTRUSTED = re.compile(r"\{(?:title|body)\}")
# These take options, then a script, then the script's arguments.
_INTERPRETER = re.compile(
    r"(?:r?ba|da|[mo]?k|z|fi|t?c|a|ya|po|xon|elvi|tcl|wi)?sh|nu|pyw?|pythonw?|pypy|node(?:js)?|deno|bun|perl|ruby|php"
    r"|lua(?:jit)?|[gmn]?awk|sed|rscript|julia|expect|osascript"
)
# These make one line of code out of their arguments.
_READS_A_LINE = re.compile(r"cmd|powershell|pwsh|.*\.(?:bat|cmd)|ssh|mosh|plink|wsl|adb|su|eval|parallel|tmux|screen")
_POWERSHELL_FILE = re.compile(r"(?:powershell|pwsh)(?: -no\w+| -[sm]ta| -(?:ex\w*|ep|w\w*) \w+)* -f(?:ile)? [^{ ]+ ")
# Whatever the program, these options tend to bring code.
_SCRIPT_OPTION = re.compile(r"-[a-z]?[ceS]|--(?:command|eval|exec|execute|run|split-string)")
_TAKES_NO_VALUE = ("-u", "-x", "-m", "-f")


def split_command(command: str) -> list[str]:
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""
    try:
        words = list(lexer)
    except ValueError as error:
        raise SettingsError(f"notify.customCommand cannot be split: {str(error).lower()}.", "Fix it.") from None
    if not words:
        raise SettingsError("notify.channel is custom, but notify.customCommand is empty.", "Set it.")
    return [os.path.expanduser(word) for word in words]  # noqa: PTH111 - a Path would respell a URL


def custom_call(words: list[str], message: Message) -> Call:
    """Filled in one pass, so that a title is never more than a part of one argument."""
    if any(map(_UNTRUSTED.search, _code(words))):
        raise SettingsError(
            "notify.customCommand has {title} or {body} where it could be run as code.",
            "Pass it to a script in a file, or read DSH_PLAN_TITLE and DSH_PLAN_BODY from the environment.",
        )
    # The board can set the name, and a page must not be able to run a program.
    if any("{app}" in word for word in _code(words)) and not re.fullmatch(r"\w[\w .-]*", message.app):
        raise SettingsError(
            "notify.customCommand has {app} where the punctuation in notify.appName could be run as code.",
            "Choose a plain name, or read DSH_PLAN_APP from the environment.",
        )
    values = {"title": message.title, "body": message.body, "app": message.app}
    return Call(
        [_PLACEHOLDER.sub(lambda found: values[found[1]], word) for word in words],
        {f"DSH_PLAN_{name.upper()}": value for name, value in values.items()},
        secrets=re.findall(r"\w[\w-]{5,}", " ".join(words[1:])),
    )


def _code(words: list[str]) -> Iterator[str]:
    """The words that may be run. Any word may name a program, since wrappers such as `env` are too many to list."""
    yield words[0]
    script_name = None
    for index, word in enumerate(words):
        name = "" if "://" in word else re.sub(r"[-\d.]*(?:\.exe)?$", "", PureWindowsPath(word).name.lower())
        rest = words[index + 1 :]
        if _READS_A_LINE.fullmatch(name) and not _POWERSHELL_FILE.match(" ".join([name, *rest]).lower()):
            yield from rest
        elif _INTERPRETER.fullmatch(name) and index != script_name:
            yield from (head := list(_up_to_arguments(rest)))
            # In `sh -c SCRIPT sh {title}`, the second sh is only the script's name.
            script_name = index + len(head) if len(head) > 2 else None
        elif _SCRIPT_OPTION.fullmatch(word):
            yield from (script for script in rest[:1] if not _UNTRUSTED.fullmatch(script))
        elif (option := _SCRIPT_OPTION.match(word)) and (" " in word or word.startswith(f"{option[0]}=")):
            yield word


def _up_to_arguments(words: list[str]) -> Iterator[str]:
    """An interpreter's options, whatever follows each, and the first other word unless that is plainly an argument."""
    is_value = has_script = False
    for before, word in zip(["", *words], words, strict=False):
        if word.startswith(("-", "+")):
            is_value = word not in _TAKES_NO_VALUE
        elif is_value:
            is_value, has_script = False, has_script or not re.fullmatch(r"[-+]\w*[oO]", before)
        else:
            yield "" if has_script and _UNTRUSTED.fullmatch(word) else word
            return
        yield word
