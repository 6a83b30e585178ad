"""The settings under `notify`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from dsh_plan.settings.layers import Layer, Settings, read_settings

_WAITS_FOR_A_PERSON = ("approval", "question")


@dataclass(frozen=True, slots=True, kw_only=True)
class NotifySettings:
    enabled: bool
    channel: str
    app_name: str
    sound: bool
    min_interval_ms: int
    roots_only: bool
    verbose: bool
    custom_command: str
    triggers: Mapping[str, bool]

    def switch_against(self, trigger: str, subagent: bool) -> str | None:
        """The setting that keeps such an event from the user, in words."""
        is_minor = subagent and trigger not in _WAITS_FOR_A_PERSON
        switches = {
            "notify.enabled is false": not self.enabled,
            "notify.channel is none": self.channel == "none",
            f"notify.triggers.{trigger} is false": not self.triggers[trigger],
            "it comes from a subagent, and notify.rootsOnly is true": is_minor and self.roots_only,
        }
        return next((words for words, holds in switches.items() if holds), None)


def read_notify_settings() -> NotifySettings:
    """From the user's file alone, since a repo may set none of them. A typo under another key silences nothing."""
    layers = read_settings(None).layers
    own = tuple(Layer(one.path, {"notify": one.values["notify"]}) for one in layers if "notify" in one.values)
    values = Settings(own).checked().values["notify"]
    return NotifySettings(
        enabled=values["enabled"],
        channel=values["channel"],
        app_name=values["appName"],
        sound=values["sound"],
        min_interval_ms=values["minIntervalMs"],
        roots_only=values["rootsOnly"],
        verbose=values["verbose"],
        custom_command=values.get("customCommand", ""),
        triggers=values["triggers"],
    )
