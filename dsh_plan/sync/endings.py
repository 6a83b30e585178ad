"""When GitHub ends a claim: its issue closes, or work that was marked done turns out not to be."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dsh_plan.backlog import Claim, Overrides
from dsh_plan.evidence.reading import read_body
from dsh_plan.github.parse import Item
from dsh_plan.store.announced import keep_closed_start
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.overrides import read_overrides, write_overrides
from dsh_plan.sync.session import Session

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


@decoding()
def note_endings(session: Session, items: Iterable[Item]) -> None:
    """Keep what a page tells of issues that are marked done, until all pages are in. Call inside `writing`."""
    database, state = session.database, session.state
    done = {n for claim in session.overrides.claims if claim.done for n in claim.issues}
    endings = {tuple(row) for row in database.get("endings", []) if row[0] in done}
    # GitHub says that an issue was reopened, but not when, so only a change of that tells anything.
    reopened = set(database.get("reopened", []))
    for item in items:
        issue, author = item.issue, item.issue.author
        if issue.reopened and issue.number not in reopened:
            endings.add((issue.number, "reopened", issue.updated_at))
        (reopened.add if issue.reopened else reopened.discard)(issue.number)
        ours = state.private or author.login == state.viewer or author.bot or author.association in _INSIDERS
        if done and issue.is_pull_request and not item.is_open and (item.ending == "merged" or ours):
            closes = read_body(issue.body, session.names, issue.number, True).closes
            endings.update((n, "merged" if item.ending == "merged" else "given-up", item.closed_at) for n in closes)
    database.set("endings", sorted(row for row in endings if row[0] in done))
    database.set("reopened", sorted(reopened))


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
        if issues := tuple(n for n in claim.issues if n in still_open and not _is_undone(session.database, claim, n)):
            claims.append(replace(claim, issues=issues))
    return tuple(claims)


def _is_undone(database: Database, claim: Claim, number: int) -> bool:
    """A pull request that is merged into another branch than the default one leaves its issue open, and done."""
    since = {kind for own, kind, at in database.get("endings", []) if claim.done and own == number and at >= claim.at}
    pulls = "SELECT 1 FROM items, json_each(reading, '$.closes') WHERE is_pull_request AND value = ?"
    return "reopened" in since or (since == {"given-up"} and not database.column(pulls, number))
