"""When GitHub ends a claim: its issue closes, or work that was marked done turns out not to be."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from dsh_plan.backlog import Claim
from dsh_plan.evidence.reading import read_body
from dsh_plan.items import Item
from dsh_plan.store.announced import keep_closed_start
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.items import Items
from dsh_plan.store.overrides import read_overrides, write_overrides
from dsh_plan.store.state import read_state
from dsh_plan.text.references import RepoNames

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")


@decoding()
def note_endings(database: Database, items: Iterable[Item], home: RepoNames) -> None:
    """Keep what a page tells of issues that are marked done, until all pages are in. Call inside `writing`."""
    done = {n for claim in read_overrides(database).claims if claim.done for n in claim.issues}
    endings = {tuple(row) for row in database.get("endings", []) if row[0] in done}
    # GitHub says that an issue was reopened, but not when, so only a change of that tells anything.
    reopened = set(database.get("reopened", []))
    state = read_state(database)
    for item in items:
        issue, author = item.issue, item.issue.author
        if item.reopened and issue.number not in reopened:
            endings.add((issue.number, "reopened", issue.updated_at))
        (reopened.add if item.reopened else reopened.discard)(issue.number)
        ours = state.private or author.login == state.viewer or author.bot or author.association in _INSIDERS
        if done and issue.is_pull_request and not item.is_open and (item.merged or ours):
            closes = read_body(issue.body, home, issue.number, True).closes
            endings.update((n, "merged" if item.merged else "given-up", item.closed_at) for n in closes)
    database.set("endings", sorted(row for row in endings if row[0] in done))
    database.set("reopened", sorted(reopened))


@decoding()
def release_closed(database: Database) -> None:
    """A claim loses an issue that closes, so that a reopened one comes back, and one that is not done after all.

    Call inside `writing`.
    """
    old, claims = read_overrides(database), []
    still_open = Items(database).known(number for claim in old.claims for number in claim.issues)
    for claim in old.claims:
        if not any(number in still_open for number in claim.issues):
            keep_closed_start(database, claim.issues)
        if issues := tuple(n for n in claim.issues if n in still_open and not _is_undone(database, claim, n)):
            claims.append(replace(claim, issues=issues))
    if tuple(claims) != old.claims:
        write_overrides(database, replace(old, claims=tuple(claims)))


def _is_undone(database: Database, claim: Claim, number: int) -> bool:
    """A pull request that is merged into another branch than the default one leaves its issue open, and done."""
    since = {kind for own, kind, at in database.get("endings", []) if claim.done and own == number and at >= claim.at}
    pulls = "SELECT 1 FROM items, json_each(reading, '$.closes') WHERE is_pull_request AND value = ?"
    return "reopened" in since or (since == {"given-up"} and not database.column(pulls, number))
