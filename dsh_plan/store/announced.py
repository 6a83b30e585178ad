"""What the user has been notified of. All processes share it, so that none says a thing again."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from dsh_plan.store.database import Database, decoding
from dsh_plan.store.plans import read_issues

_MOST_PROPOSALS = 1000


@dataclass(frozen=True, slots=True)
class Seen:
    """As much of a plan as the next round is compared with.

    Each open issue has one of the `states` `free`, `blocked` and `human`. `started` has the titles of the issues of
    each package that was started here, since a closed issue leaves the store.
    """

    states: dict[int, str]
    started: tuple[dict[int, str], ...]


@decoding()
def read_seen(database: Database, repo_id: int | None) -> Seen | None:
    """None before the first round, and after another repo has taken over the name."""
    stored = database.get("seen")
    if not stored or stored["repoId"] != repo_id:
        return None
    return Seen(dict(stored["states"]), tuple(map(dict, stored["started"])))


def write_seen(database: Database, repo_id: int | None, seen: Seen) -> None:
    started = [list(titles.items()) for titles in seen.started]
    database.set("seen", {"repoId": repo_id, "states": list(seen.states.items()), "started": started})


@decoding()
def keep_closed_start(database: Database, numbers: Sequence[int]) -> None:
    """Let the next round know of a closed package whose claim a sync is dropping. Call inside `writing`."""
    stored = database.get("seen")
    if stored and not any(number in numbers for titles in stored["started"] for number, _ in titles):
        planned = read_issues(database, numbers)
        titles = [(number, planned[number].title if number in planned else "") for number in numbers]
        database.set("seen", stored | {"started": [*stored["started"], titles]})


def swap_failing(database: Database, failing: bool) -> bool:
    """Note whether the user knows that syncs fail, and return what was noted before. Call inside `writing`."""
    before = bool(database.get("failing"))
    if before != failing:
        database.set("failing", failing)
    return before


@decoding()
def note_proposal(database: Database, package_id: str) -> bool:
    """Whether this is the first time. Call inside `writing`."""
    proposed = database.get("proposed", [])
    if package_id in proposed:
        return False
    database.set("proposed", [*proposed, package_id][-_MOST_PROPOSALS:])
    return True


@decoding()
def forget_proposal(database: Database, package_id: str) -> None:
    """Call inside `writing`."""
    database.set("proposed", [one for one in database.get("proposed", []) if one != package_id])
