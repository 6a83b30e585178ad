"""Where a first sync may not get through, spend the requests on what can change the top of the plan."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from dsh_plan.evidence.reading import read_issue
from dsh_plan.model import Ref
from dsh_plan.planner.build import plan_backlog
from dsh_plan.planner.trust import Trust
from dsh_plan.planner.unread import at_best, bearing_on, by_rank, named_by, still_unread
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.items import Relation
from dsh_plan.sync.comments import fetch_thread, fill_from_list
from dsh_plan.sync.lookups import MOST_LOOKUPS, Lookups
from dsh_plan.sync.outlook import thread_cost
from dsh_plan.sync.past import list_past
from dsh_plan.sync.relations import STAGES, fetch_related
from dsh_plan.sync.session import Session

MOST_PLANS = 4
# For what the threads turn out to name, and for a forecast that was too low.
_MARGIN = 5


def read_top_first(session: Session, lookups: Lookups) -> None:
    """It does nothing where the requests suffice. What it leaves, the other stages fetch."""
    reach = session.api.client.reach
    threads, relations = _due(session)
    if threads + relations + MOST_LOOKUPS < reach():
        return
    others = relations + lookups.due()
    if threads + others + _MARGIN > reach():
        # The list may still bring all comments in time.
        fill_from_list(session, lambda cost: cost + others + _MARGIN <= reach())
    if _due(session)[0] + others > reach():
        # It shows who the maintainers are and what is done already, and its turn would never come.
        with session.hurried():
            list_past(session)
    for plans_left in reversed(range(MOST_PLANS)):
        due = sum(_due(session)) + lookups.due()
        if not due or due + _MARGIN <= reach() or not reach():
            return
        before = session.api.client.requests
        _Round(session, lookups, keep=reach() // 2 if plans_left else 0).run()
        if session.api.client.requests == before:
            return


def _due(session: Session) -> tuple[int, int]:
    """The requests for the missing threads, one by one, and for the relations."""
    with session.database.reading():
        threads = thread_cost(gap.expected for gap in session.comments.gaps().values())
        return threads, sum(len(session.items.due(relation)) for relation in Relation)


class _Round:
    """The requests that go by one plan. It leaves `keep` of them, since what it reads may change the order."""

    def __init__(self, session: Session, lookups: Lookups, keep: float) -> None:
        self._session, self._lookups, self._keep = session, lookups, keep
        with session.database.reading():
            self._backlog = read_backlog(session.database, session.repo, session.state)
            self._relations = {relation: set(session.items.due(relation)) for relation in Relation}
        self._threads = set(self._backlog.unread_threads)
        self._items = {item.number: item for item in self._backlog.issues}
        self._trust = Trust(self._backlog, session.options)

    def run(self) -> None:
        session, backlog = self._session, self._backlog
        plan = plan_backlog(at_best(backlog), session.overrides, session.options)
        ranked = by_rank(plan)
        order = list(dict.fromkeys([*(n for package in ranked for n in package.issues), *self._items]))
        unread = set(still_unread(backlog, self._trust, order))
        leader = next((one for one in ranked if one.status == "ready" and unread.isdisjoint(one.issues)), None)
        for number in bearing_on(plan, leader):
            self._read(number, look_up=True)
        # A relation is sure to change the plan, and a thread only may.
        for number in order:
            if number in backlog.unread_relations:
                self._read(number, threads=False)
        if self._keep:
            fill_from_list(session, lambda cost: self._may_go_on())
            with session.database.reading():
                self._threads = set(session.comments.gaps())
        for number in order:
            self._read(number)

    def _may_go_on(self) -> bool:
        return self._session.api.client.reach() > self._keep

    def _read(self, first: int, *, look_up: bool = False, threads: bool = True) -> None:
        """An issue, and then the blockers that it turns out to have: they have just moved up the plan."""
        stack = [first]
        while stack and self._may_go_on():
            number = stack.pop()
            before = named_by(self._items[number], self._trust)
            fetched = self._fetch(number, threads)
            named = named_by(self._items[number], self._trust) if fetched else before
            stack += (ref.number for ref in named if ref not in before and not ref.repo and ref.number in self._items)
            for ref in filter(self._is_unknown, named if look_up else ()):
                if self._may_go_on():
                    self._lookups.ask(ref)

    def _is_unknown(self, ref: Ref) -> bool:
        if ref.repo:
            # A parent that a list has shown is still to be asked what it waits for.
            outside = self._backlog.outside.get(ref)
            return ref not in self._backlog.elsewhere or bool(outside and outside.blockers_unread)
        return ref not in self._backlog.elsewhere and ref.number not in self._items

    def _fetch(self, number: int, thread: bool) -> bool:
        session, before = self._session, self._items[number]
        for relation, due in self._relations.items():
            if number in due:
                due.remove(number)
                session.progress(STAGES[relation], 0, None)
                session.attempt(STAGES[relation], number, partial(self._fetch_related, relation))
        if thread and number in self._threads:
            session.count_threads(len(self._threads))
            self._threads.remove(number)
            session.attempt("comments", number, partial(fetch_thread, session))
            with session.database.reading():
                comments = tuple(session.comments.thread(number))
            self._items[number] = read_issue(replace(self._items[number], comments=comments), session.names)
        return self._items[number] is not before

    def _fetch_related(self, relation: Relation, number: int) -> None:
        refs = fetch_related(self._session, relation, number)
        if relation is Relation.BLOCKERS:
            self._items[number] = replace(self._items[number], blocked_by=tuple(refs))
