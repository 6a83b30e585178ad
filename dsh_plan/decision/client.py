"""POST requests to one System One endpoint, with timeouts and retries. A redirect is never followed."""

from __future__ import annotations

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from queue import Empty, SimpleQueue
from typing import Any

import requests

from dsh_plan.decision.providers import DecisionError, Endpoint, consent_name, endpoint_of, is_allowed
from dsh_plan.decision.wire import ModelReply, Questions, encode, read_reply, request_body
from dsh_plan.model import Json, Repo
from dsh_plan.text.wording import listed

_AT_ONCE = 4

_TIMEOUT_SECONDS = 15.0
_PAUSES = (0.3, 1.0)
_LONGEST_PAUSE = 30.0
_MOST_BYTES = 1 << 20
_CHECK_SETTINGS = "Check decision.provider, decision.url and decision.model."
_LATER = "Try again later."

# The status, the Retry-After header and the body.
_Response = tuple[int, str, bytes]


def connect(settings_values: Mapping[str, Any], repo: Repo, *, deadline: float = math.inf) -> ModelClient:
    """Sends nothing yet. With consent but no usable provider, the error's reason is `no_api_key`."""
    if not is_allowed(settings_values, repo):
        remedy = f"To allow it, list {consent_name(repo)} under allowExternalJudgment in your own settings."
        raise DecisionError("not_allowed", f"No issue of {repo} may be sent to a decision model.", remedy)
    endpoint = endpoint_of(settings_values)
    if endpoint is None:
        raise DecisionError("no_api_key", "No decision model is chosen.", "Set decision.provider.")
    if not endpoint.host:
        remedy = "Set it to the server's whole address, such as http://localhost:8080/v1/systemone."
        raise DecisionError("no_api_key", "decision.url is not an http or https URL.", remedy)
    return ModelClient(endpoint, endpoint.key(), deadline=deadline)


class ModelClient:
    """Threads may share one. No request or pause outlasts `deadline`, which is on the monotonic clock."""

    def __init__(
        self,
        endpoint: Endpoint,
        key: str | None,
        *,
        deadline: float = math.inf,
        timeout: float = _TIMEOUT_SECONDS,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.endpoint = endpoint
        self._key, self._deadline, self._timeout, self._sleep = key, deadline, timeout, sleep
        self._session = requests.Session()
        # With no `auth`, requests would put a netrc entry in the key's place.
        self._session.auth = self._authorize
        self._session.headers.update({"Content-Type": "application/json", "User-Agent": "dsh-plan"})

    def close(self) -> None:
        self._session.close()

    def prepare(self, state: Json, questions: Questions) -> requests.PreparedRequest:
        """The request that `ask` sends."""
        body = encode(request_body(self.endpoint.model, state, questions))
        return self._session.prepare_request(requests.Request("POST", self.endpoint.url, data=body))

    def ask(self, state: Json, questions: Questions, *, partial: bool = False) -> ModelReply:
        """`questions` are in wire form, by id. Unless `partial`, each must get a valid answer.

        A server that cannot be reached counts as a `timeout`. No error repeats what the server said, which may
        hold the key.
        """
        reply = read_reply(self._fetch(state, questions), questions)
        if reply is None:
            cause = f"{self.endpoint.host} answered with something other than System One's JSON."
            raise DecisionError("bad_json", cause, _CHECK_SETTINGS)
        if not partial and (missing := [name for name in questions if name not in reply.answers]):
            raise DecisionError("bad_json", f"{self.endpoint.host} gave no valid answer to {listed(missing)}.", _LATER)
        return reply

    def _fetch(self, state: Json, questions: Questions) -> bytes:
        pauses = list(_PAUSES)
        while True:
            outcome = self._attempt(state, questions)
            if isinstance(outcome, DecisionError):
                error, wait = outcome, 0.0
            else:
                status, retry_after, content = outcome
                if 200 <= status < 300:
                    return content
                error, wait = self._refusal(status), _seconds(retry_after)
                if status < 500 and status not in (408, 429):
                    raise error
            if not pauses or (pause := max(pauses.pop(0), wait)) > min(_LONGEST_PAUSE, self._time_left()):
                raise error
            self._sleep(pause)

    def _attempt(self, state: Json, questions: Questions) -> _Response | DecisionError:
        """In a thread, because the library's timeout bounds neither a name lookup nor a reply that trickles in."""
        host, seconds = self.endpoint.host, min(self._timeout, self._time_left())
        late = DecisionError("timeout", f"{host} did not answer in time.", _LATER)
        outcomes: SimpleQueue[_Response | DecisionError] = SimpleQueue()

        def post() -> None:
            try:
                outcomes.put(self._post(self.prepare(state, questions), seconds))
            except requests.Timeout:
                outcomes.put(late)
            except requests.exceptions.SSLError:
                remedy = "If its certificate is your own, name that in REQUESTS_CA_BUNDLE; if it has none, use http."
                outcomes.put(DecisionError("timeout", f"There is no secure connection to {host}.", remedy))
            except (OSError, ValueError):
                # The library's own words may hold a proxy's password.
                outcomes.put(DecisionError("timeout", f"Cannot reach {host}.", "Check the network and the server."))

        if seconds > 0:
            threading.Thread(target=post, daemon=True).start()
            with suppress(Empty):
                return outcomes.get(timeout=seconds)
        return late

    def _post(self, request: requests.PreparedRequest, seconds: float) -> _Response:
        how = self._session.merge_environment_settings(request.url, {}, True, None, None)
        with self._session.send(request, timeout=seconds, allow_redirects=False, **how) as response:
            content = b""
            for chunk in response.iter_content(1 << 16):
                if len(content := content + chunk) > _MOST_BYTES:
                    break
            return response.status_code, response.headers.get("Retry-After", ""), content

    def _refusal(self, status: int) -> DecisionError:
        what, remedy = "refused the request", _CHECK_SETTINGS
        if status < 400:
            what = "answered with a redirect, which is never followed"
        elif status in (401, 403):
            what, remedy = "refused the key" if self._key else "wants a key", f"Check {self.endpoint.key_variable}."
        elif status == 402:
            what, remedy = "wants payment", "Check your account's credit."
        elif status in (408, 429) or status >= 500:
            what, remedy = "limits the rate of requests" if status == 429 else "answered with an error", _LATER
        return DecisionError(f"http_{status}", f"{self.endpoint.host} {what} ({status}).", remedy)

    def _time_left(self) -> float:
        return self._deadline - time.monotonic()

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def _seconds(retry_after: str) -> float:
    with suppress(ValueError):
        return max(0.0, float(retry_after))
    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(retry_after):
            return max(0.0, mktime_tz(parts) - time.time())
    return 0.0


def ask_all(
    client: ModelClient, requests: Sequence[tuple[Json, Questions]]
) -> Iterator[tuple[int, ModelReply | DecisionError]]:
    """The place and outcome of each request that was sent. The first goes alone, so that a bad key costs only one."""
    outcomes: SimpleQueue[tuple[int, ModelReply | Exception]] = SimpleQueue()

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
