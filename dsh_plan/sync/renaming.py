"""A store is named after its repo, so once a clone's remote has the repo's new name, it starts an empty one."""

from __future__ import annotations

from contextlib import suppress

from dsh_plan.errors import LoginError, RepoError
from dsh_plan.github.api import Api, RepoFacts
from dsh_plan.store.glance import told_under_other_names
from dsh_plan.store.overrides import overrides_serial, write_overrides
from dsh_plan.sync.session import Session


def inherit_overrides(session: Session, facts: RepoFacts) -> None:
    """Copy into a new store what the user told us under a former name. That name's store is left as it is."""
    database = session.database
    if not database.path or not facts.id:
        return
    for name, overrides in told_under_other_names(database.path, facts.id):
        if _leads_to(session, name, facts):
            with database.writing():
                if not overrides_serial(database):
                    write_overrides(database, overrides)
            return


def _leads_to(session: Session, name: str, facts: RepoFacts) -> bool:
    """An id alone is not proof: the other store may have been filled from another server under this host's name."""
    with suppress(LoginError, RepoError):
        return name == facts.name or Api(session.api.client, name).repo().name == facts.name
    return False
