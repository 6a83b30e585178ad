"""What the user was last shown and notified of. All processes share it, so that none says a thing again.

Each key keeps only as much of a plan's places as its reader compares, so what is read back has no exact status.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from dsh_plan.plan.diff import NEEDS_HUMAN, Place, Places, claimed_titles, package_order
from dsh_plan.plan.records import package_id
from dsh_plan.store.database import Database, decoding
from dsh_plan.store.plans import read_issues
from dsh_plan.text.names import package_numbers

_MOST_PROPOSALS = 1000
_PLANNED = "planned"
_STATES = {"human": Place(), "free": Place(_PLANNED), "blocked": Place(_PLANNED, is_blocked=True)}


@decoding()
def read_shown(database: Database) -> Places | None:
    """The issues and the order of the plan that was last shown."""
    if not (stored := database.get("shown")):
        return None
    shown = dict.fromkeys(stored["issues"], Place())
    for position, package in enumerate(stored["packages"], 1):
        shown |= dict.fromkeys(package_numbers(package) or (), Place(_PLANNED, package, position))
    return shown


def write_shown(database: Database, shown: Places) -> None:
    """Call inside `writing`."""
    database.set("shown", {"issues": sorted(shown), "packages": package_order(shown)})


@decoding()
def shown_stamp(database: Database) -> object:
    """It changes when `read_shown` would, and is quicker to get."""
    return database.get("shown")


@decoding()
def read_seen(database: Database, repo_id: int | None) -> Places | None:
    """What was blocked, held and claimed at the last round. None before the first, or if it was another repo's."""
    stored = database.get("seen")
    if not stored or stored["repoId"] != repo_id:
        return None
    seen = {number: _STATES[state] for number, state in stored["states"]}
    for titles in map(dict, stored["started"]):
        package = package_id(tuple(titles))
        for number, title in titles.items():
            # It goes to the end, so that the issues of a package keep their order.
            seen[number] = replace(seen.pop(number, _STATES["free"]), package=package, is_claimed=True, title=title)
    return seen


def write_seen(database: Database, repo_id: int | None, seen: Places) -> None:
    """It takes the store for writing only if something differs. Titles are kept, since a closed issue leaves it."""
    states = [[number, _state(place)] for number, place in sorted(seen.items())]
    started = [[list(pair) for pair in titles.items()] for titles in claimed_titles(seen)]
    stored = {"repoId": repo_id, "states": states, "started": started}
    with database.reading(), decoding():
        if database.get("seen") == stored:
            return
    with database.writing():
        database.set("seen", stored)


def _state(place: Place) -> str:
    return "human" if place.status == NEEDS_HUMAN else "blocked" if place.is_blocked else "free"


@decoding()
def keep_closed_start(database: Database, numbers: Sequence[int]) -> None:
    """Let the next round know of a closed package whose claim a sync is dropping. Call inside `writing`."""
    stored = database.get("seen")
    if stored and not any(number in numbers for titles in stored["started"] for number, _ in titles):
        planned = read_issues(database, numbers)
        titles = [(number, planned[number].title if number in planned else "") for number in numbers]
        database.set("seen", stored | {"started": [*stored["started"], titles]})


def swap_failing(database: Database, failing: bool) -> bool:
    """Note whether the user knows that syncs fail, and return what was noted before."""
    with database.writing():
        before = bool(database.get("failing"))
        if before != failing:
            database.set("failing", failing)
    return before


def note_proposal(database: Database, package_id: str) -> bool:
    """Whether this is the first time."""
    with database.writing(), decoding():
        proposed = database.get("proposed", [])
        if is_first := package_id not in proposed:
            database.set("proposed", [*proposed, package_id][-_MOST_PROPOSALS:])
    return is_first


def forget_proposal(database: Database, package_id: str) -> None:
    with database.writing(), decoding():
        database.set("proposed", [one for one in database.get("proposed", []) if one != package_id])
