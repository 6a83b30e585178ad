"""A store is named after its repo, so once a clone's remote has the repo's new name, it starts an empty one."""

from __future__ import annotations

from contextlib import suppress

from dsh_plan.backlog import Overrides
from dsh_plan.disk import write_atomically
from dsh_plan.errors import LoginError, RepoError
from dsh_plan.github.api import Api, RepoFacts
from dsh_plan.planner.records import PlanWarning
from dsh_plan.store.database import Database
from dsh_plan.store.glance import told_under_other_names
from dsh_plan.store.overrides import mend_overrides, overrides_serial, read_overrides, write_overrides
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


def set_overrides_aside(database: Database) -> None:
    """Another repo has taken over the name, and the same numbers mean other issues there. Call inside `writing`."""
    if database.path and read_overrides(database) != Overrides():
        mend_overrides(database)
        copy = database.path.with_suffix(".overrides.json")
        kept = copy.with_name(f"{copy.name}.former-{overrides_serial(database)}")
        write_atomically(kept, copy.read_bytes())
        write_overrides(database, Overrides())
        message = f"Another repo has this name now. Your overrides for the former one are kept as {kept}."
        database.notices.append(PlanWarning("replaced-repo", message))


def _leads_to(session: Session, name: str, facts: RepoFacts) -> bool:
    """An id alone is not proof: the other store may have been filled from another server under this host's name."""
    with suppress(LoginError, RepoError):
        return name == facts.name or Api(session.api.client, name).repo().name == facts.name
    return False
