"""The `error` notification for a round that could not even be played."""

from __future__ import annotations

from dsh_plan.notify import send
from dsh_plan.watch.events import syncs_failing


class Alarm:
    """The store may be what is broken, so only this process remembers that the user was told."""

    def __init__(self, repo: str) -> None:
        self._repo, self._told = repo, False

    def sound(self, failure: Exception) -> None:
        if not self._told:
            self._told = not send([syncs_failing(failure)], self._repo).worth_retrying

    def reset(self) -> None:
        self._told = False
