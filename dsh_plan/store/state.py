"""Where the sync of a repo stands. It is saved with every page, so that the next sync goes on from there."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, field, fields, replace

from dsh_plan.store.database import Database, decoding
from dsh_plan.times import DAY, to_iso

# The walks over open, changed and recently closed items, as keys of `SyncState.walks`.
LISTING = "listing"
CHANGES = "changes"
PAST = "past"
# The key under which the store keeps how the last round of questions to a model ended.
JUDGING = "judging"


@dataclass(slots=True)
class Walk:
    """A paged list that has been read up to `url`. `started` is the server's time at its first page."""

    url: str
    started: float
    pages: int = 0


@dataclass(slots=True)
class SyncState:
    """Times are in seconds: `finished_at` on this machine's clock, the others on the server's.

    `names` are the repo's names, the current one last. `credential` tells tokens apart and cannot be turned back
    into one. `running` stays set after a sync that was cut short. `full_due` is set by a migration, to have
    everything fetched again. `unlisted_items` is by how much GitHub's count of open items was above the last listing.
    With `past_is_whole`, the repo has no closed items but those that are stored.
    """

    repo_id: int | None = None
    names: list[str] = field(default_factory=list)
    private: bool = False
    archived: bool = False
    upstream: str = ""
    viewer: str | None = None
    credential: str | None = None
    expected_items: int | None = None
    walks: dict[str, Walk] = field(default_factory=dict)
    listed_up_to: int = 0
    listed_at: float | None = None
    unlisted_items: int | None = None
    rechecked_at: float = 0
    rechecked_up_to: int = 0
    items_until: float | None = None
    comments_until: float | None = None
    comment_list_given_up: bool = False
    past_listed_at: float = 0
    past_is_whole: bool = False
    finished_at: float | None = None
    running: bool = False
    full_due: bool = False

    @property
    def has_issues(self) -> bool:
        """Whether at least one page of the first listing has been stored."""
        return self.listed_at is not None or LISTING in self.walks

    @property
    def synced_until(self) -> float | None:
        if self.items_until is None or self.comments_until is None:
            return None
        return min(self.items_until, self.comments_until)

    @property
    def synced_until_iso(self) -> str | None:
        return None if self.synced_until is None else to_iso(self.synced_until)

    def by_the_day(self) -> SyncState:
        """Less what moves in a sync that finds nothing new. The planner counts time in whole days."""
        return replace(
            self,
            listed_at=self.listed_at and 1,
            rechecked_at=0,
            rechecked_up_to=0,
            items_until=self.items_until and self.items_until // DAY,
            comments_until=self.comments_until and self.comments_until // DAY,
            past_listed_at=0,
            finished_at=self.finished_at and 1,
        )


@decoding()
def read_state(database: Database) -> SyncState:
    stored, names = database.get("sync", {}), {one.name for one in fields(SyncState)}
    stored["walks"] = {name: Walk(**walk) for name, walk in stored.get("walks", {}).items()}
    return SyncState(**{key: value for key, value in stored.items() if key in names})


def stamp_of(revision: int, state: SyncState, *more: object) -> str:
    """For what is worked out from the stored issues and `more`. It holds while the stamp stays the same."""
    return hashlib.sha256(repr((revision, state.by_the_day(), more)).encode()).hexdigest()[:32]


def write_state(database: Database, state: SyncState) -> None:
    database.set("sync", asdict(state))
