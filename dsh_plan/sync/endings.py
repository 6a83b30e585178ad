"""When GitHub ends a claim: its issue closes, or work that was marked done turns out not to be."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dsh_plan.backlog import Backlog, Claim, Overrides
from dsh_plan.github.parse import Item
from dsh_plan.planner.trust import Trust
from dsh_plan.store.announced import keep_closed_start
from dsh_plan.store.database import decoding
from dsh_plan.store.overrides import read_overrides, write_overrides
from dsh_plan.sync.session import Session


@decoding()
def note_reopenings(session: Session, items: Iterable[Item]) -> None:
    """GitHub says that an issue was reopened, but not when, so keep when that was first seen. Call inside `writing`."""
    seen: dict[str, str] = session.database.get("reopened", {})
    for item in items:
        if item.issue.reopened:
            # What a new or upgraded store finds reopened may have been so for years.
            seen.setdefault(str(item.issue.number), item.issue.updated_at if session.knows_reopenings else "")
        else:
            seen.pop(str(item.issue.number), None)
    session.database.set("reopened", seen)


@decoding()
def release_closed(session: Session) -> None:
    """A claim loses an issue that closes, so that a reopened one comes back, and one that is not done after all.

    Call inside `writing`.
    """
    database = session.database
    if _standing(session, session.overrides) == session.overrides.claims:
        return
    stored = read_overrides(database)
    for claim in stored.claims:
        if not session.items.last_seen(claim.issues):
            keep_closed_start(database, claim.issues)
    session.overrides = replace(stored, claims=_standing(session, stored))
    if session.overrides != stored:
        write_overrides(database, session.overrides)


def _standing(session: Session, overrides: Overrides) -> tuple[Claim, ...]:
    claims = []
    for claim in overrides.claims:
        still_open = session.items.last_seen(claim.issues)
        if issues := tuple(n for n in claim.issues if n in still_open and not _is_undone(session, claim, n)):
            claims.append(replace(claim, issues=issues))
    return tuple(claims)


def _is_undone(session: Session, claim: Claim, number: int) -> bool:
    """A pull request that is merged into another branch than the default one leaves its issue open, and done."""
    database, state = session.database, session.state
    if not claim.done:
        return False
    if (reopened := database.get("reopened", {}).get(str(number))) and reopened >= claim.at:
        return True
    closed = session.past.read()
    trust = Trust(Backlog(session.repo, (), closed=closed, private=state.private, viewer=state.viewer), session.options)
    since = [one for one in closed if number in one.reading.closes and one.closed_at >= claim.at]
    is_given_up = any(one.author.bot or trust.trusts(one.author) for one in since)
    pulls = "SELECT 1 FROM items, json_each(reading, '$.closes') WHERE is_pull_request AND value = ?"
    return is_given_up and not any(one.merged for one in since) and not database.column(pulls, number)
