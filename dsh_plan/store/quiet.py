"""When a person last touched each stored item. GitHub's `updated_at` counts a bot's comment too."""

from __future__ import annotations

from typing import NamedTuple

from dsh_plan.store.database import Database, decoding

_IS_BOT = "json_extract(author, '$[2]')"
# A bot often sets a label just after it comments. With comments missing, only `updated_at` can be believed.
_QUIET = f"""
    WITH threads AS (
        SELECT number, count(*) AS stored,
            max(CASE WHEN {_IS_BOT} THEN created_at END) AS by_bot,
            max(CASE WHEN NOT {_IS_BOT} THEN created_at END) AS by_person,
            count(DISTINCT CASE WHEN NOT {_IS_BOT} THEN json_extract(author, '$[0]') END) AS voices
        FROM comments GROUP BY number
    )
    SELECT number,
        CASE WHEN stored >= comments_expected AND strftime('%s', updated_at) - strftime('%s', by_bot) <= 120
            THEN max(created_at, coalesce(by_person, '')) ELSE updated_at END AS since,
        coalesce(json_extract(fields, '$.votes'), 0),
        coalesce(voices, 0) + max(0, comments_expected - coalesce(stored, 0))
    FROM items LEFT JOIN threads USING (number) WHERE since != '' AND since < ?"""


class Quiet(NamedTuple):
    """`voices` counts the people who have commented. Each comment that is not stored counts as one more."""

    since: str
    votes: int
    voices: int


@decoding()
def read_quiet(database: Database, before: str) -> dict[int, Quiet]:
    """The open issues and pull requests that no person has touched from that time on."""
    return {number: Quiet(*rest) for number, *rest in database.run(_QUIET, before)}
