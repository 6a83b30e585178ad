"""Failures that a user can mend. Each names its cause and the way out, and carries its exit status."""

from __future__ import annotations


class DshPlanError(Exception):
    """The base of every error that dsh-plan raises on purpose."""

    exit_status = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause = cause
        self.remedy = remedy


class ArgumentError(DshPlanError):
    """An argument is not an issue, a package or a date."""

    exit_status = 2


class BlockError(DshPlanError):
    """A block is invalid."""


class RepoError(DshPlanError):
    """There is no GitHub repo to work on, or GitHub does not show it."""


class RefusalError(DshPlanError):
    """A change to the plan or the clone cannot be made as asked. Nothing was changed."""


class NothingReadyError(RefusalError):
    """No package can be started."""

    exit_status = 3


class SettingsError(DshPlanError):
    """A settings file or value is invalid."""


class StoreError(DshPlanError):
    """The store cannot be read or written."""


class LoginError(DshPlanError):
    """GitHub wants a login, or a better token."""

    exit_status = 4


class SyncError(DshPlanError):
    """A sync stopped early. It kept what it had, and the next one goes on from there."""
