"""Several requests at a time, until one fails for good."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from queue import SimpleQueue

from dsh_plan.decision.client import Client
from dsh_plan.decision.providers import DecisionError
from dsh_plan.decision.wire import Questions, Reply
from dsh_plan.model import Json

_AT_ONCE = 4


def ask_all(client: Client, requests: Sequence[tuple[Json, Questions]]) -> Iterator[tuple[int, Reply | DecisionError]]:
    """The place and outcome of each request that was sent. The first goes alone, so that a bad key costs only one."""
    outcomes: SimpleQueue[tuple[int, Reply | Exception]] = SimpleQueue()

    def ask(place: int) -> None:
        try:
            outcomes.put((place, client.ask(*requests[place], partial=True)))
        except Exception as error:
            outcomes.put((place, error))

    waiting, under_way, room = deque(range(len(requests))), 0, 1
    while waiting or under_way:
        while waiting and under_way < room:
            # A daemon, so that Ctrl-C waits for no server.
            threading.Thread(target=ask, args=(waiting.popleft(),), daemon=True).start()
            under_way += 1
        place, outcome = outcomes.get()
        under_way, room = under_way - 1, _AT_ONCE
        if isinstance(outcome, DecisionError):
            waiting.clear()
        elif isinstance(outcome, Exception):
            raise outcome
        yield place, outcome
