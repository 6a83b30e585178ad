"""The ways to reach the user. On each, the text is data beside a fixed script, never a part of it."""

from __future__ import annotations

import html
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from dsh_plan.errors import DshPlanError
from dsh_plan.notify.custom import custom_call, split_command
from dsh_plan.notify.detached import Call
from dsh_plan.notify.message import Message
from dsh_plan.notify.options import NotifySettings
from dsh_plan.programs import find_program
from dsh_plan.settings.check import program_of

_OTHER_CHANNEL = "or choose another notify.channel."
# Windows shows toasts only for a registered application, so they go out in the name of PowerShell.
_TOAST = (
    "$ErrorActionPreference = 'Stop'",
    "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, "
    "ContentType = WindowsRuntime]",
    "$xml = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)",
    "$lines = $xml.GetElementsByTagName('text')",
    "[void]$lines.Item(0).AppendChild($xml.CreateTextNode([string]$env:DSH_PLAN_TITLE))",
    "[void]$lines.Item(1).AppendChild($xml.CreateTextNode([string]$env:DSH_PLAN_BODY))",
    "$audio = $xml.CreateElement('audio')",
    "$audio.SetAttribute('silent', $env:DSH_PLAN_SILENT)",
    "[void]$xml.DocumentElement.AppendChild($audio)",
    r"$app = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'",
    "$manager::CreateToastNotifier($app).Show([Windows.UI.Notifications.ToastNotification]::new($xml))",
)


class Unreachable(DshPlanError):
    """The channel cannot be used on this machine."""


def _notify_send(message: Message) -> Call:
    sound = "string:sound-name:message-new-instant" if message.sound else "boolean:suppress-sound:true"
    # The service reads markup in the body, and notify-send reads backslashes there. Neither does in the title.
    body = html.escape(message.body, quote=False).replace("\\", "\\\\")
    # In the C locale, which services often get, it refuses all but ASCII.
    return Call([f"--app-name={message.app}", f"--hint={sound}", "--", message.title, body], {"LC_ALL": "C.UTF-8"})


def _osascript(message: Message) -> Call:
    show = "display notification (item 2 of argv) with title (item 1 of argv) subtitle (item 3 of argv)"
    show += ' sound name "Glass"' if message.sound else ""
    return Call(["-e", "on run argv", "-e", show, "-e", "end run", message.title, message.body, message.app])


def _powershell(message: Message) -> Call:
    silent = "false" if message.sound else "true"
    variables = {"DSH_PLAN_TITLE": message.title, "DSH_PLAN_BODY": message.body, "DSH_PLAN_SILENT": silent}
    # From WSL, only the variables that this one lists reach a Windows program.
    variables["WSLENV"] = ":".join(filter(None, [os.environ.get("WSLENV"), *variables]))
    return Call(["-NoProfile", "-NonInteractive", "-Command", "; ".join(_TOAST)], variables)


@dataclass(frozen=True, slots=True)
class _Notifier:
    programs: tuple[str, ...]
    call: Callable[[Message], Call]
    remedy: str


_NOTIFIERS = {
    "notify-send": _Notifier(("notify-send",), _notify_send, "Install libnotify-bin or libnotify,"),
    "osascript": _Notifier(("osascript",), _osascript, "It is a part of macOS: put /usr/bin on PATH,"),
    "powershell": _Notifier(("powershell.exe", "powershell"), _powershell, "Put Windows PowerShell on PATH,"),
}


def choose_channel(options: NotifySettings) -> str:
    """The channel that the settings name, or that `auto` comes to here."""
    if options.channel != "auto":
        return options.channel
    if native := {"darwin": "osascript", "win32": "powershell"}.get(sys.platform):
        return native
    if "WSL_DISTRO_NAME" in os.environ and _find("powershell.exe"):
        return "powershell"
    desktop = _has_desktop()
    if desktop and _find("notify-send"):
        return "notify-send"
    if options.sound and has_terminal():
        return "bell"
    if desktop:
        return "notify-send"
    bell = "no terminal for a bell" if options.sound else "notify.sound forbids a bell"
    raise Unreachable(f"There is no desktop session, and {bell}.", "Set notify.channel to custom, or to none.")


def prepare(channel: str, options: NotifySettings, message: Message) -> Call | None:
    """What to run; None for the bell."""
    if channel == "bell":
        if not has_terminal():
            raise Unreachable("There is no terminal for a bell.", f"Run it in one, {_OTHER_CHANNEL}")
        return None
    if channel == "custom":
        name, *arguments = split_command(options.custom_command)
        # On Windows, only the search shows that a name is that of a batch file.
        call = custom_call([(program := _find(name)) or name, *arguments], message)
        if not program:
            cause = f"The program of notify.customCommand, {program_of(options.custom_command)}, is not found"
            raise Unreachable(f"{cause} or is not executable.", "Give its full path.")
        return call
    notifier = _NOTIFIERS[channel]
    if not (program := next(filter(None, map(_find, notifier.programs)), None)):
        raise Unreachable(f"{notifier.programs[0]} is not found.", f"{notifier.remedy} {_OTHER_CHANNEL}")
    call = notifier.call(message)
    return replace(call, arguments=[program, *call.arguments])


def _find(name: str) -> str | None:
    """A relative path counts from the home folder, since the current one may be a stranger's clone."""
    return find_program(name if Path(name).name == name else str(Path.home() / name), or_script=True)


def _has_desktop() -> bool:
    if any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")):
        return True
    # A service of the user has the session's bus and perhaps no display. So has a login by ssh, far from the screen.
    runtime = os.environ.get("XDG_RUNTIME_DIR")
    bus = os.environ.get("DBUS_SESSION_BUS_ADDRESS") or (runtime and os.path.lexists(f"{runtime}/bus"))
    return bool(bus) and "SSH_CONNECTION" not in os.environ


def has_terminal() -> bool:
    return _write(b"")


def ring() -> bool:
    return _write(b"\a")


def _write(data: bytes) -> bool:
    """Not to stdout or stderr, which in a hook or an MCP server belong to the agent."""
    if sys.platform == "win32":
        device, flags = "CONOUT$", os.O_WRONLY
    else:
        device, flags = "/dev/tty", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY
    try:
        with os.fdopen(os.open(device, flags), "wb", buffering=0) as terminal:
            if data:
                terminal.write(data)
    except OSError:
        return False
    return True
