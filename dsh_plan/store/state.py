"""Where the sync of a repo stands. It is saved with every page, so that the next sync goes on from there."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field, fields

from dsh_plan.store.database import Database, decoding

# The walks over open, changed and recently closed items, as keys of `SyncState.walks`.
LISTING = "listing"
CHANGES = "changes"
PAST = "past"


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


@decoding()
def read_state(database: Database) -> SyncState:
    stored, names = database.get("sync", {}), {one.name for one in fields(SyncState)}
    stored["walks"] = {name: Walk(**walk) for name, walk in stored.get("walks", {}).items()}
    return SyncState(**{key: value for key, value in stored.items() if key in names})


def write_state(database: Database, state: SyncState) -> None:
    database.set("sync", asdict(state))
    database.revise()
