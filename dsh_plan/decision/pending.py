"""What a decision model has yet to be asked, from the top of the plan down."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, field

from dsh_plan.backlog import Overrides, still_blocked
from dsh_plan.decision.cache import AnswerCache
from dsh_plan.decision.pairs import Candidates
from dsh_plan.decision.questions import Topic, wire_question
from dsh_plan.model import Json, Ref
from dsh_plan.plan.options import Options
from dsh_plan.plan.records import Plan
from dsh_plan.planner.facts import open_questions

_MOST_PARTNERS = 3

# Given an issue and those to leave out: the scores of the issues most like it, or None if they cannot be had now.
Nearest = Callable[[int, Set[int]], dict[int, float] | None]


@dataclass(frozen=True, slots=True)
class Request:
    """Questions on one state. `keys` has the cache key of each, by id."""

    issues: tuple[int, ...]
    state: Json
    keys: dict[str, str] = field(default_factory=dict)
    # Answers still to come about one of its issues may make it pointless.
    is_early: bool = False

    @property
    def questions(self) -> dict[str, Json]:
        return {question: wire_question(question) for question in self.keys}


class Pending:
    """Use it inside the cache's `reading`. `topics` are those to store: asked now, or found in the cache."""

    def __init__(
        self,
        cache: AnswerCache,
        plan: Plan,
        overrides: Overrides,
        options: Options,
        nearest: Nearest,
        threshold: float,
    ) -> None:
        self._cache, self._plan, self._nearest, self._threshold = cache, plan, nearest, threshold
        self._candidates = Candidates(plan, cache.trusted, overrides, options)
        self._corrected = {(one.question, one.issues) for one in overrides.corrections}
        self._not_compared = {n for n, own in plan.issues.items() if own.size_from == "block" or n not in cache.trusted}
        self._tried: Set[str] = set()
        self.topics: list[Topic] = []
        self.is_complete = True

    def requests(self, budget: int, tried: Set[str], in_time: Callable[[], bool], early: bool) -> list[Request]:
        """At most `budget` questions, and none whose key was `tried`. With `early`, such requests take up room too."""
        self._tried = tried
        found: dict[tuple[tuple[int, ...], bool], Request] = {}
        seen: set[Topic] = set()
        for topic, is_early in self._walk(in_time):
            if topic in seen or (is_early and not early):
                self.is_complete &= topic in seen
                continue
            seen.add(topic)
            if self._is_pending(topic):
                if not budget:
                    self.is_complete = False
                    break
                budget -= 1
                if (group := (topic.issues, topic.vouched)) not in found:
                    found[group] = Request(topic.issues, self._cache.state(topic), is_early=is_early)
                found[group].keys[topic.question] = self._cache.key(topic)
            if topic not in self._cache.topics:
                self.topics.append(topic)
        return list(found.values())

    def _walk(self, in_time: Callable[[], bool]) -> Iterator[tuple[Topic, bool]]:
        placed = (number for package in self._plan.packages for number in package.issues)
        for number in (*placed, *(row.issue for row in self._plan.needs_human)):
            if not in_time():
                self.is_complete = False
                return
            yield from ((topic, False) for topic in self._about(number))
            partners = self._put_forward(number) if number in self._candidates.free else []
            mentioned = self._cache.inputs(number).mentions if number in self._cache.trusted else []
            ordered = [other for other in mentioned if self._may_be_ordered(number, other)]
            for other in dict.fromkeys(partners + ordered):
                yield from ((topic, False) for topic in self._about(other))
                is_early = not (self._is_settled(number) and self._is_settled(other))
                pair = (min(number, other), max(number, other))
                for question, others in (("merge", partners), ("direction", ordered)):
                    if other in others and (question, pair) not in self._corrected:
                        yield Topic(question, pair), is_early

    def _about(self, number: int) -> Iterator[Topic]:
        issue, trusted = self._plan.issues[number], number in self._cache.trusted
        questions = open_questions(issue.size_from, any(one.fact == "priority" for one in issue.stated))
        topics = [Topic(question, (number,)) for question in questions]
        for blocker in issue.blocked_by:
            if blocker.source == "text" and not blocker.ref.repo:
                vouched = not (trusted or blocker.by_stranger)
                if not vouched or "vouched" in self._cache.inputs(number).views:
                    topics.append(Topic(still_blocked(blocker.ref.number), (number,), vouched))
        return (topic for topic in topics if topic[:2] not in self._corrected)

    def _may_be_ordered(self, one: int, other: int) -> bool:
        """Where one waits for the other, there is nothing to advise."""
        if other not in self._cache.trusted or other not in self._plan.issues:
            return False
        blockers = {edge.ref for number in (one, other) for edge in self._plan.issues[number].blocked_by}
        return blockers.isdisjoint((Ref(one), Ref(other))) and self._cache.mention_each_other(one, other)

    def _put_forward(self, number: int) -> list[int]:
        """A partner keeps its place while open, so that an edit to one issue raises no question about two others."""
        inputs, similarity = self._cache.inputs(number), self._similarity(number)
        kept = [other for other in inputs.partners if other in self._plan.issues]
        new: list[int] = []
        if len(kept) < _MOST_PARTNERS:
            others = self._candidates.shortlist(number).union(similarity).difference(kept)
            new = self._candidates.best(number, others, similarity)[: _MOST_PARTNERS - len(kept)]
        if new and all(map(self._is_settled, (number, *new))):
            inputs.partners = kept + new
            self._cache.changed[number] = inputs
        return self._candidates.best(number, kept + new, similarity)

    def _similarity(self, number: int) -> dict[int, float]:
        """A score stands until one of the two is edited, though the weights of words shift with every issue."""
        scores = {}
        for other, score, wording in self._similar(number):
            if other in self._plan.issues and other not in self._not_compared:
                if wording != self._cache.inputs(other).wording:
                    score = next((fresh for own, fresh, _ in self._similar(other) if own == number), 0)
                if score and score >= self._threshold:
                    scores[other] = score
        return scores

    def _similar(self, number: int) -> list[tuple[int, float, str]]:
        if number in self._not_compared:
            return []
        inputs = self._cache.inputs(number)
        if inputs.similar is None and (scores := self._nearest(number, self._not_compared)) is not None:
            planned = (other for other in scores if other in self._plan.issues)
            inputs.similar = [(other, scores[other], self._cache.inputs(other).wording) for other in planned]
            self._cache.changed[number] = inputs
        return inputs.similar or []

    def _is_settled(self, number: int) -> bool:
        return not any(map(self._is_pending, self._about(number)))

    def _is_pending(self, topic: Topic) -> bool:
        return self._cache.answer(topic) is None and self._cache.key(topic) not in self._tried
