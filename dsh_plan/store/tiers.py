"""How issues were triaged, and where the user corrected that.

Call each function inside `reading`; one that writes, inside `writing`.
"""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from dsh_plan.backlog import Judgment, Tier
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


def read_corrected(database: Database) -> tuple[Judgment, ...]:
    """Each answer given with `feedback`, beside what the model had said."""
    return read_overrides(database).corrections


def record_tier(
    database: Database, issue: int, tier: str, source: str, stage: str, scores: Mapping[str, float] | None
) -> None:
    """A `human` tier goes to the overrides, with the scored records that it corrects, so that neither is lost."""
    record = Tier(issue, tier, source, stage, dict(scores or {}), to_iso(time.time()))
    overrides = read_overrides(database)
    if source == "human":
        own = (one for one in read_tiers(database).history if one.issue == issue)
        scored = {one.stage: one for one in own if one.scores and one.source != "human"}
        record = replace(record, corrects=tuple(scored.values()))
        write_overrides(database, replace(overrides, tiers=(*overrides.tiers, record)))
    else:
        database.run("INSERT INTO tiers VALUES (NULL, ?, ?)", len(overrides.tiers), dumps(record.to_json()))
        database.revise()


@decoding()
def read_tiers(database: Database) -> Tiers:
    human = read_overrides(database).tiers
    placed = [((at + 1, 0), record) for at, record in enumerate(human)]
    for row, after, data in database.run("SELECT id, after_human, data FROM tiers"):
        placed.append(((after, row), Tier.from_json(json.loads(data))))
    history = tuple(record for _, record in sorted(placed, key=lambda pair: pair[0]))
    last_word = {record.issue: record for record in human}
    scored = {(one.issue, one.stage): one for record in human for one in record.corrects}
    corrected = tuple((one, last_word[one.issue]) for one in scored.values())
    return Tiers({record.issue: record for record in history}, history, corrected)
