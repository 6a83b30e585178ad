"""Which cached answers are about the issues as they stand now. It uses no network."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace

from dsh_plan.backlog import Answer, Backlog, Comment, Issue, Judgment
from dsh_plan.decision.providers import Endpoint
from dsh_plan.decision.questions import Topic, cache_key, digest, meaning
from dsh_plan.decision.state import STATE_VERSION, Thread, View
from dsh_plan.model import Json
from dsh_plan.plan.options import Options
from dsh_plan.planner.trust import Trust
from dsh_plan.store.codec import load_author, load_fields, load_reading
from dsh_plan.store.database import Database, decoding, dumps
from dsh_plan.text.references import RepoNames

# One trusted comment may state a dependency, and it takes a second to withdraw it.
_LEAST_TO_VOUCH = 2


@dataclass(slots=True)
class Inputs:
    """`source` is a digest of the stored texts, `wording` of the title and body, and `views` of each state.

    `similar` has the number, score and `wording` of the issues most like it, once they have been looked for.
    `partners` are those that it has put forward for merging.
    """

    source: str
    wording: str
    views: dict[str, str]
    mentions: list[int]
    similar: list[tuple[int, float, str]] | None = None
    partners: list[int] = field(default_factory=list)


@decoding()
def read_inputs(database: Database) -> dict[int, Inputs]:
    return {number: Inputs(**json.loads(data)) for number, data in database.run("SELECT number, data FROM dossiers")}


def write_inputs(database: Database, by_issue: Mapping[int, Inputs]) -> None:
    rows = ((dumps(asdict(inputs)), number) for number, inputs in by_issue.items())
    database.run_many("INSERT OR REPLACE INTO dossiers SELECT number, ? FROM items WHERE number = ?", rows)


@decoding()
def read_thread(database: Database, number: int) -> Issue:
    """A stored item with its body, its reading and the bodies of all its comments."""
    body, fields, reading = database.run("SELECT body, fields, reading FROM items WHERE number = ?", number).fetchone()
    rows = database.run("SELECT body, id, author, created_at FROM comments WHERE number = ? ORDER BY id", number)
    comments = tuple(Comment(text, id=key, author=load_author(who), created_at=at) for text, key, who, at in rows)
    return Issue(number, body=body, **load_fields(fields), comments=comments, reading=load_reading(reading))


class AnswerCache:
    """Make and use it inside the `reading` that gave the backlog. `changed` has the inputs still to be stored."""

    def __init__(
        self, database: Database, backlog: Backlog, names: Sequence[str], options: Options, endpoint: Endpoint
    ) -> None:
        self._database, self._endpoint, self._trusts = database, endpoint, Trust(backlog, options).trusts
        self._backlog = backlog
        self._names = RepoNames(tuple(names), backlog.repo.host)
        self._stored, self._answers = read_inputs(database), _read_answers(database)
        self._current: dict[int, Inputs] = {}
        self.changed: dict[int, Inputs] = {}
        self.topics = _read_topics(database)
        self.trusted = {one.number for one in backlog.issues if not one.is_pull_request and self._trusts(one.author)}

    def judged(self) -> Backlog:
        """The backlog with its judgments."""
        found = []
        for topic in self.topics:
            if answer := self.answer(topic):
                question, issues, vouched = topic
                by_stranger = not (vouched or self.trusted.issuperset(issues))
                found.append(Judgment(question, issues, meaning(question, answer), answer, by_stranger=by_stranger))
        return replace(self._backlog, judgments=tuple(found))

    def save(self, asked: Iterable[Topic]) -> None:
        """Store the changed inputs, and these new topics. Call it inside `writing`."""
        write_inputs(self._database, self.changed)
        if rows := [(topic.issues[0], topic.issues[-1], topic.question, topic.vouched) for topic in asked]:
            self._database.run_many("INSERT OR REPLACE INTO topics VALUES (?, ?, ?, ?)", rows)

    def answer(self, topic: Topic) -> Answer | None:
        return self._answers.get(self.key(topic))

    def key(self, topic: Topic) -> str:
        view = self._view(topic)
        state = " ".join(self.inputs(number).views.get(view, "") for number in topic.issues)
        return cache_key(self._endpoint, topic.question, state)

    def _view(self, topic: Topic) -> View:
        """Two issues that mention each other are shown whole, so that both questions about them share a request."""
        if topic.vouched:
            return "vouched"
        return "full" if len(topic.issues) == 1 or self.mention_each_other(*topic.issues) else "brief"

    def state(self, topic: Topic) -> Json:
        states = [Thread(read_thread(self._database, n), self._trusts).state(self._view(topic)) for n in topic.issues]
        return states[0] if len(states) == 1 else dict(zip("ab", states, strict=True))

    def mention_each_other(self, one: int, other: int) -> bool:
        return other in self.inputs(one).mentions and one in self.inputs(other).mentions

    def inputs(self, number: int) -> Inputs:
        if number not in self._current:
            self._current[number] = self._brought_up_to_date(number)
        return self._current[number]

    def _brought_up_to_date(self, number: int) -> Inputs:
        issue, old = read_thread(self._database, number), self._stored.get(number)
        posts = [(one.body, one.author.login, self._trusts(one.author)) for one in issue.comments]
        files = issue.reading and issue.reading.files
        source = digest([STATE_VERSION, self._names.names, issue.title, issue.body, issue.labels, files, posts])
        if old and old.source == source:
            return old
        thread = Thread(issue, self._trusts)
        views: list[View] = ["full", "brief"]
        if thread.trusted_comments >= _LEAST_TO_VOUCH:
            views.append("vouched")
        digests: dict[str, str] = {view: digest(thread.state(view)) for view in views}
        new = self.changed[number] = Inputs(
            source, digest([issue.title, issue.body]), digests, thread.mentions(self._names)
        )
        if old and old.wording == new.wording:
            new.similar, new.partners = old.similar, old.partners
        return new


def _read_topics(database: Database) -> set[Topic]:
    """Those about issues that are open. The others are kept for the day that one is reopened."""
    # Not `IN`, for which SQLite would look up every pair of open numbers in the primary key.
    is_open = "EXISTS (SELECT 1 FROM items WHERE number = {})".format
    rows = database.run(f"SELECT * FROM topics WHERE {is_open('one')} AND {is_open('other')}")
    return {Topic(question, tuple(sorted({one, other})), bool(vouched)) for one, other, question, vouched in rows}


@decoding()
def _read_answers(database: Database) -> dict[str, Answer]:
    """By the hash of provider, model, question and state."""
    return {key: Answer(float(value), choice) for key, value, choice in database.run("SELECT * FROM answers")}


def cache_answers(database: Database, answers: Iterable[tuple[str, Answer]]) -> None:
    if rows := [(key, *answer) for key, answer in answers]:
        database.run_many("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
