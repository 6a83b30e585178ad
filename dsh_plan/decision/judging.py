"""The last stage of a sync: ask a decision model what is still open, within the budget. No lock is held meanwhile."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Callable, Set
from contextlib import closing

from dsh_plan.decision.cache import AnswerCache, cache_answers
from dsh_plan.decision.client import ModelClient, ask_all, connect
from dsh_plan.decision.pending import Pending, Request
from dsh_plan.decision.providers import DecisionError, Endpoint, endpoint_of, is_allowed
from dsh_plan.decision.state import STATE_VERSION
from dsh_plan.decision.wire import Judging, Rehearsal, request_body
from dsh_plan.model import Json, Repo
from dsh_plan.plan.options import Options
from dsh_plan.planner import PLANNER_VERSION, READER_VERSION
from dsh_plan.planner.build import plan_backlog
from dsh_plan.similar.search import IssueSearch
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.database import Database
from dsh_plan.store.overrides import overrides_serial, read_overrides
from dsh_plan.store.state import JUDGING, read_state, stamp_of
from dsh_plan.text.wording import count

# The key of the stamp under which nothing was left to ask.
_ALL_ASKED = "all-asked"
_MOST_ROUNDS = 4
_NEAREST = 8
# These may be the fault of one issue's text, which must not stand in the way of all below it in every sync.
_ABOUT_THE_REQUEST = ("http_400", "http_413", "http_422")
_MOST_REFUSED = 200
_NO_MODEL = Endpoint("none", "", "", "")


class Judge:
    """After `deadline`, on the monotonic clock, it stops with what it has. It searches only if it `may_index`."""

    def __init__(
        self,
        repo: Repo,
        settings: Json,
        database: Database,
        progress: Callable[[str, int, int | None], None],
        deadline: float,
        may_index: bool,
    ) -> None:
        self._repo, self._settings, self._database, self._progress = repo, settings, database, progress
        self._deadline, self._may_index = deadline, may_index
        self._endpoint, self._options = endpoint_of(settings) or _NO_MODEL, Options.from_settings(settings)
        self._search = IssueSearch(database.path)
        self._examined = ""
        self._tried: set[str] = set()
        self._counts: Counter[str] = Counter()
        self._error: DecisionError | None = None
        self._budget = int(self._settings["decision"]["maxQuestions"])
        with self._database.reading():
            self._refused: list[str] = self._database.get(JUDGING, {}).get("refused", [])

    def run(self) -> Judging:
        """It goes in rounds, because the answers about each issue decide which pairs could be merged at all."""
        with self._database.reading():
            self._examined = self._stamp()
            is_settled = self._database.get(_ALL_ASKED) == self._examined
        if is_settled:
            return self._finish(True)
        for round_number in range(_MOST_ROUNDS):
            if (is_complete := self._round(early=not round_number)) is not None:
                return self._finish(is_complete)
        return self._finish(False)

    def rehearse(self) -> Rehearsal:
        """The requests that the next sync would send if no answer changed the plan. It needs no consent."""
        requests, is_complete = self._pending(early=True)
        bodies = [request_body(self._endpoint.model, one.state, one.questions) for one in requests]
        allowed = self._endpoint is not _NO_MODEL and is_allowed(self._settings, self._repo)
        return Rehearsal(bodies, not is_complete, self._endpoint.host, allowed)

    def _stamp(self) -> str:
        """All that decides what there is to ask. Call it inside `reading`."""
        database = self._database
        rules = PLANNER_VERSION, READER_VERSION, STATE_VERSION, self._settings, self._endpoint, self._may_index
        return stamp_of(database.revision, read_state(database), overrides_serial(database), *rules)

    def _round(self, early: bool) -> bool | None:
        """Whether all has been asked; or None if its answers may raise more questions."""
        requests, is_complete = self._pending(early)
        due = [request for request in requests if not request.is_early]
        if not due or not self._ask(due):
            return is_complete and not requests
        if not self._budget or all(len(request.issues) == 2 for request in requests):
            return is_complete and len(due) == len(requests)
        return None

    def _pending(self, early: bool) -> tuple[list[Request], bool]:
        if not self._in_time():
            return [], False
        database, options = self._database, self._options

        def nearest(number: int, exclude: Set[int]) -> dict[int, float] | None:
            return self._search.nearest(number, limit=_NEAREST, exclude=exclude) if self._may_index else None

        with database.reading():
            state, overrides = read_state(database), read_overrides(database)
            self._examined = self._stamp()
            backlog = read_backlog(database, self._repo, state)
            cache = AnswerCache(database, backlog, state.names, options, self._endpoint)
            plan = plan_backlog(cache.judged(), overrides, options)
            pending = Pending(cache, plan, overrides, options, nearest, self._settings["similarityThreshold"])
            requests = pending.requests(self._budget, self._tried, self._in_time, early)
        with database.writing():
            cache.save(pending.topics)
        if cache.changed:
            # New partners and similar issues may raise other questions next time.
            self._examined = ""
        return requests, pending.is_complete

    def _ask(self, requests: list[Request]) -> bool:
        """Whether all got a reply. Each is stored as it comes, so that what has been paid for is never lost."""
        try:
            client = connect(self._settings, self._repo, deadline=self._deadline)
        except DecisionError as error:
            self._error = error
            return False
        with closing(client):
            if self._in_time():
                self._send(client, sorted(requests, key=lambda one: min(one.keys.values()) in self._refused))
        return self._error is None and self._in_time()

    def _finish(self, is_complete: bool) -> Judging:
        counts, failure = self._counts, None
        if self._error:
            failure = f"The decision model is not answering, so rules decide the rest. {self._error}"
        elif missing := counts["missing"]:
            failure = f"The decision model gave no valid answer to {count(missing, 'question')}, so rules decide there."
        outcome = {"failure": failure, "more": not is_complete, "refused": self._refused[-_MOST_REFUSED:]}
        with self._database.writing():
            self._database.set(JUDGING, outcome)
            self._database.set(_ALL_ASKED, self._examined if is_complete and not failure else None)
        totals = {name: counts[name] for name in ("questions", "requests", "input_tokens", "output_tokens")}
        return Judging(model=self._endpoint.model, **totals, more=not is_complete, failure=failure)

    def _send(self, client: ModelClient, requests: list[Request]) -> None:
        counts = self._counts
        total = counts["questions"] + sum(len(request.keys) for request in requests)
        self._progress("judgments", counts["questions"], total)
        for place, outcome in ask_all(client, [(request.state, request.questions) for request in requests]):
            keys = requests[place].keys
            self._tried.update(keys.values())
            self._budget -= len(keys)
            counts.update(questions=len(keys), requests=1)
            if isinstance(outcome, DecisionError):
                # Running out of the caller's time is no fault of the model's.
                self._error = self._error or (outcome if self._in_time() else None)
                if outcome.reason in _ABOUT_THE_REQUEST and (key := min(keys.values())) not in self._refused:
                    self._refused.append(key)
                continue
            counts.update(missing=len(keys) - len(outcome.answers))
            counts.update(input_tokens=outcome.input_tokens, output_tokens=outcome.output_tokens)
            with self._database.writing():
                cache_answers(self._database, ((keys[name], answer) for name, answer in outcome.answers.items()))
            self._progress("judgments", counts["questions"], total)

    def _in_time(self) -> bool:
        return time.monotonic() < self._deadline
