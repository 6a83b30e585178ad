"""The stored comments. An issue has a gap while their number differs from the number that GitHub gave."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from dsh_plan.backlog import Comment, Reading
from dsh_plan.store.codec import HAS_STATEMENTS, dump_author, dump_reading, load_author
from dsh_plan.store.database import Database, decoding, dumps
from dsh_plan.store.items import AMONG

if TYPE_CHECKING:
    from dsh_plan.github.parse import IssueComment

_CONFIRMED = "(SELECT count(*) FROM comments WHERE comments.number = own.number AND confirmed)"
# In SQL, whether the item `own` has comments still to be fetched.
HAS_GAP = f"comments_expected != {_CONFIRMED}"


class Gap(NamedTuple):
    expected: int
    stored: int
    created_at: str


class Comments:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, rows: list[tuple[IssueComment, Reading]]) -> None:
        self._db.run_many(
            "INSERT OR REPLACE INTO comments SELECT ?, number, 1, ?, ?, ?, ? FROM items WHERE number = ?",
            (
                (own.id, own.created_at, dump_author(own.author), dump_reading(reading), own.body, row.number)
                for row, reading in rows
                for own in [row.comment]
            ),
        )

    @decoding()
    def thread(self, number: int) -> list[Comment]:
        """Oldest first. A bot's comment and a hidden one are stored without their text, and are left out."""
        sql = "SELECT body, id, author, created_at FROM comments WHERE number = ? AND body != ''"
        rows = self._db.run(f"{sql} ORDER BY created_at, id", number)
        return [Comment(body, id=own, author=load_author(author), created_at=at) for body, own, author, at in rows]

    def gaps(self, numbers: Iterable[int] | None = None) -> dict[int, Gap]:
        sql = f"SELECT number, comments_expected, {_CONFIRMED}, created_at FROM items AS own WHERE {HAS_GAP}"
        rows = self._db.run(sql) if numbers is None else self._db.run(f"{sql} AND number {AMONG}", dumps(list(numbers)))
        return {number: Gap(*rest) for number, *rest in rows}

    def expected(self) -> list[int]:
        """The number of comments of each item that has any."""
        return self._db.column("SELECT comments_expected FROM items WHERE comments_expected")

    def telling(self) -> list[int]:
        """The items with a comment that states a dependency, or with a person's comment that is hidden."""
        hidden = "body = '' AND NOT json_extract(author, '$[2]')"
        return self._db.column(f"SELECT DISTINCT number FROM comments WHERE {HAS_STATEMENTS} OR {hidden}")

    def doubt(self, number: int | None = None) -> None:
        """Have an issue's comments, or all, fetched again. Until then they still count."""
        if number is None:
            self._db.run("UPDATE comments SET confirmed = 0")
        else:
            self._db.run("UPDATE comments SET confirmed = 0 WHERE number = ?", number)

    def doubted(self) -> set[int]:
        """The items that have a comment in doubt."""
        return set(self._db.column("SELECT DISTINCT number FROM comments WHERE NOT confirmed"))

    def settle(self, numbers: Iterable[int]) -> None:
        """Take the confirmed comments to be all there are. GitHub's count includes some that it hides."""
        among = dumps(list(numbers))
        self._db.run(f"DELETE FROM comments WHERE NOT confirmed AND number {AMONG}", among)
        self._db.run(f"UPDATE items AS own SET comments_expected = {_CONFIRMED} WHERE number {AMONG}", among)
