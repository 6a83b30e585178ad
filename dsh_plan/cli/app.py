"""The `dsh-plan` command: finds the subcommand, and turns every error into a message and an exit status."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

import click

from dsh_plan import __version__
from dsh_plan.cli.console import complain
from dsh_plan.errors import DshPlanError
from dsh_plan.text.wording import nearest, quoted

# Each is the `command` of the module of that name in `commands`. The help describes those of daily use, under these
# headings, and only names the others.
_DAILY = {
    "See the plan": ("next", "plan", "why", "show", "board"),
    "Do the work": ("start", "done", "pin", "defer"),
    "Look after the issues": ("groom", "draft", "lint"),
}
_OTHERS = (
    *("ready", "graph", "stop", "clear", "depend", "group", "ungroup", "suggest", "similar", "areas", "publish"),
    *("batch", "triage", "feedback", "calibrate", "sync", "watch", "notify", "config", "doctor", "install"),
    *("uninstall", "completion", "mcp", "hook", "schema", "demo"),
)
# These share a module, in which each has its own name.
_SHARED = {
    **dict.fromkeys(("pin", "defer", "clear", "depend", "group", "ungroup", "feedback", "done", "stop"), "steer"),
    **dict.fromkeys(("install", "uninstall"), "install"),
}
COMMANDS = (*(name for names in _DAILY.values() for name in names), *_OTHERS)
_OWN_OPTIONS = ("-h", "--help", "--version")
_INTERRUPTED = 130


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        longest = max(len(name) for names in _DAILY.values() for name in names)
        for title, names in _DAILY.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(name.ljust(longest), one.get_short_help_str(80)) for name, one in commands if one])
        with formatter.section("Other commands"):
            formatter.write_text(", ".join(_OTHERS))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            module, name = (_SHARED[cmd_name], cmd_name) if cmd_name in _SHARED else (cmd_name, "command")
            command: click.Command = getattr(import_module(f"dsh_plan.cli.commands.{module}"), name)
            return command
        if not ctx.resilient_parsing and (close := nearest(cmd_name, COMMANDS)):
            ctx.fail(f'No such command {quoted(cmd_name)}. Did you mean "{close}"?')
        return None


@click.group(
    cls=_LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""Every command has its own --help. `demo` shows a made-up plan, and `doctor` checks your set-up.

    Exit status: 0 success, 1 findings or a failure, 2 wrong usage, 3 nothing is ready, 4 GitHub wants a login,
    130 interrupted.""",
)
@click.version_option(__version__, message="dsh-plan %(version)s")
def app() -> None:
    """Group a repo's GitHub issues into ordered work packages, and say which is next and why.

    A package is one issue, or a few that are best done together. With no command, dsh-plan runs `plan`. It never
    writes to GitHub.
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    words = _with_command(list(sys.argv[1:] if arguments is None else arguments))
    try:
        status = app.main(words, "dsh-plan", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort:
        status = _INTERRUPTED
    except DshPlanError as error:
        complain("error", str(error))
        status = error.exit_status
    except OSError as error:
        complain("error", _in_words(error))
        status = 1
    sys.exit(status or 0)


def _in_words(error: OSError) -> str:
    try:
        os.getcwd()  # noqa: PTH109
    except FileNotFoundError:
        return "The current folder has been deleted. Change to another."
    return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror or error}."


def _with_command(words: list[str]) -> list[str]:
    """Options with no command belong to `plan`, and options before a command belong to it."""
    if words and (not words[0].startswith("-") or words[0] in _OWN_OPTIONS):
        return words
    for at, word in enumerate(words):
        if word in COMMANDS and words[at - 1] not in ("-R", "--repo"):
            return [word, *words[:at], *words[at + 1 :]]
    return ["plan", *words]
