"""How issues were triaged, and where the user corrected that.

Call each function inside `reading`; one that writes, inside `writing`.
"""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from dsh_plan.backlog import Overrides, Tier
from dsh_plan.store.database import Database, decoding, dumps
from dsh_plan.store.overrides import read_overrides, write_overrides
from dsh_plan.times import to_iso


@dataclass(frozen=True, slots=True)
class Tiers:
    """`latest` is by issue, and `history` has all, oldest first.

    `corrected` pairs each issue's last `human` tier, second, with the last scored record of each stage before it.
    """

    latest: Mapping[int, Tier]
    history: tuple[Tier, ...]
    corrected: tuple[tuple[Tier, Tier], ...]


def record_tier(
    database: Database, issue: int, tier: str, source: str, stage: str, scores: Mapping[str, float] | None
) -> None:
    """A `human` tier goes to the overrides, with the scored records that it corrects, so that neither is lost."""
    record = Tier(issue, tier, source, stage, dict(scores or {}), to_iso(time.time()))
    overrides = read_overrides(database)
    if source == "human":
        own = (one for one in _history(database, overrides) if one.issue == issue)
        scored = {one.stage: one for one in own if one.scores and one.source != "human"}
        record = replace(record, corrects=tuple(scored.values()))
        write_overrides(database, replace(overrides, tiers=(*overrides.tiers, record)))
    else:
        database.run("INSERT INTO tiers VALUES (NULL, ?, ?)", len(overrides.tiers), dumps(asdict(record)))


def read_tiers(database: Database) -> Tiers:
    overrides = read_overrides(database)
    history = _history(database, overrides)
    last_word = {record.issue: record for record in overrides.tiers}
    scored = {(one.issue, one.stage): one for record in overrides.tiers for one in record.corrects}
    corrected = tuple((one, last_word[one.issue]) for one in scored.values())
    return Tiers({record.issue: record for record in history}, history, corrected)


def too_large(database: Database, overrides: Overrides) -> frozenset[int]:
    """The issues whose latest tier is XL."""
    latest = {record.issue: record.tier for record in _history(database, overrides)}
    return frozenset(issue for issue, tier in latest.items() if tier == "XL")


@decoding()
def _history(database: Database, overrides: Overrides) -> tuple[Tier, ...]:
    placed = [((at + 1, 0), record) for at, record in enumerate(overrides.tiers)]
    for row, after, data in database.run("SELECT id, after_human, data FROM tiers"):
        placed.append(((after, row), Tier.from_json(json.loads(data))))
    return tuple(record for _, record in sorted(placed, key=lambda pair: pair[0]))
