"""Whose words may steer the plan."""

from __future__ import annotations

from dsh_plan.backlog import Author, Backlog
from dsh_plan.plan.options import Options

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


class Trust:
    def __init__(self, backlog: Backlog, options: Options) -> None:
        self._everyone = backlog.private
        self._logins = {*options.trusted_authors, (backlog.viewer or "").lower()} - {""}

    def trusts(self, author: Author) -> bool:
        return self._everyone or author.association in _INSIDERS or (author.login or "").lower() in self._logins


def same_person(one: Author, other: Author) -> bool:
    return one.login is not None and one.login.lower() == (other.login or "").lower()
