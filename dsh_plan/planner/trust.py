"""Whose words may steer the plan."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from dsh_plan.backlog import Author, Backlog, Closed
from dsh_plan.plan.options import Options

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_LEAST_CLOSED = 3


class Trust:
    def __init__(self, backlog: Backlog, options: Options) -> None:
        self._everyone = backlog.private
        self._logins = {*options.trusted_authors, (backlog.viewer or "").lower(), *maintainers(backlog.closed)} - {""}

    def trusts(self, author: Author) -> bool:
        return self._everyone or author.association in _INSIDERS or (author.login or "").lower() in self._logins


def maintainers(closed: Iterable[Closed]) -> set[str]:
    """GitHub calls a private member a contributor, but lets no outsider close another's issue or merge their work."""
    closers = Counter(
        one.closed_by.lower()
        for one in closed
        if one.closed_by and (one.merged or not one.is_pull_request)
        if one.closed_by.lower() != (one.author.login or "").lower()
    )
    return {login for login, count in closers.items() if count >= _LEAST_CLOSED}


def same_person(one: Author, other: Author) -> bool:
    return one.login is not None and one.login.lower() == (other.login or "").lower()
