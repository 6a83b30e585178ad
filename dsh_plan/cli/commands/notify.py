from __future__ import annotations

import sys
from contextlib import suppress
from pathlib import Path

import click

from dsh_plan.cli.console import complain, stdout
from dsh_plan.disk import decode, read_stream
from dsh_plan.errors import DshPlanError
from dsh_plan.gitrepo.git import find_root
from dsh_plan.notify.hook_input import HookInput, read_hook_input
from dsh_plan.notify.log import log_path
from dsh_plan.notify.message import TRIGGERS, Event
from dsh_plan.notify.sending import Delivery, send
from dsh_plan.settings.layers import read_settings
from dsh_plan.text.wording import listed


@click.command("notify", epilog=f"TRIGGER is {listed(list(TRIGGERS), 'or')}.")
@click.argument("trigger", type=click.Choice(list(TRIGGERS)), metavar="TRIGGER")
@click.argument("hook_json", required=False, metavar="[JSON]")
@click.option("--title", metavar="TEXT", help="The title, in place of the trigger's own.")
@click.option("--body", metavar="TEXT", help="The text under the title.")
@click.option("--subagent", is_flag=True, help="Mark it as a subagent's; see notify.rootsOnly.")
@click.option("--stdin", "from_stdin", is_flag=True, help="Take the message from a hook's JSON on stdin.")
@click.option("--check", is_flag=True, help="Wait for the notifier, and say whether it worked or why not.")
def command(
    trigger: str,
    hook_json: str | None,
    title: str | None,
    body: str | None,
    subagent: bool,
    from_stdin: bool,
    check: bool,
) -> None:
    """Send a notification, as from an agent's hook.

    A hook's JSON may also be the last argument, where Codex's `notify` setting puts it. Without --check it waits for
    nothing, prints nothing on stdout, and exits 0 even if nothing could be sent.
    """
    if hook_json is not None and not hook_json.lstrip().startswith("{"):
        raise click.UsageError("Only a hook's JSON may follow the trigger. Give text with --title and --body.")
    hook = _hook_input(hook_json, from_stdin)
    event = Event(trigger, title or hook.title, hook.body if body is None else body)
    subject = "" if title or hook.title else hook.project
    delivery = send([event], subject, subagent=subagent or hook.subagent, trial=check)
    _warn_of_repo_settings()
    if check:
        _report(delivery)
    elif delivery.outcome in ("failed", "bad settings"):
        complain("warning", f"Nothing was sent. {delivery.detail}")


def _hook_input(argument: str | None, from_stdin: bool) -> HookInput:
    if argument is None and not from_stdin:
        return HookInput()
    if argument is None and sys.stdin and sys.stdin.isatty():
        raise click.UsageError("--stdin reads a hook's JSON from a pipe. By hand, give --title and --body.")
    try:
        piped = read_stream(sys.stdin.buffer, "Standard input") if sys.stdin and not argument else b""
        return read_hook_input(argument or decode(piped, "replace"))
    except DshPlanError as error:
        complain("warning", f"{error} The notification goes without it.")
        return HookInput()


def _warn_of_repo_settings() -> None:
    with suppress(DshPlanError, OSError):
        for warning in read_settings(find_root(Path.cwd())).warnings:
            if ": notify is ignored" in warning:
                complain("warning", warning)


def _report(delivery: Delivery) -> None:
    where = f"The log is {log_path()}" if log_path().exists() else ""
    if delivery.outcome != "sent":
        lead = "Nothing was sent:" if delivery.outcome == "off" else "Nothing was sent."
        raise DshPlanError(f"{lead} {delivery.detail}", where)
    console = stdout()
    console.line(f"Sent through the channel {delivery.detail}.")
    if delivery.detail not in ("bell", "custom"):
        console.line("If nothing appeared, see the system's notification settings and Do Not Disturb.")
    if where:
        console.line(where)
