"""GET requests to one API, with retries, rate limits and redirects. There is no way here to send anything else."""

from __future__ import annotations

import json
import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests

from dsh_plan.errors import DshPlanError, LoginError, RepoError, SyncError
from dsh_plan.github.hosts import Token, how_to_log_in
from dsh_plan.text.wording import duration, quoted

API_VERSION = "2022-11-28"
_PAUSES = (0.2, 0.5, 1.0)
_MOST_SLEEP = 60.0
_MOST_REDIRECTS = 5
# GitHub itself gives up on a request after ten seconds.
_CONNECT_SECONDS, _SILENCE_SECONDS = 6.1, 15.0
_USUAL_SECONDS = 0.5
_CIRCLE = "GitHub's answers lead round in a circle."


@dataclass(frozen=True, slots=True)
class Reply:
    """An answer that trying again would not change. `data` is None for a 304; `date` is on the server's clock.

    `last` is the number of a list's last page, where GitHub gives it.
    """

    status: int
    data: Any
    date: float
    etag: str | None = None
    next_url: str | None = None
    redirected: bool = False
    sign_on: str = ""
    last: int | None = None

    @property
    def message(self) -> str:
        """GitHub's own words for a refusal."""
        words = self.data.get("message") if isinstance(self.data, dict) else None
        return f"{self.status}, {quoted(words, 200)}" if isinstance(words, str) else str(self.status)

    def barrier(self, repo: str) -> DshPlanError | None:
        """The error for a refusal that no wider permission would lift."""
        if self.status == 451:
            cause = f"GitHub has blocked {repo} for legal reasons ({self.message})."
            return RepoError(cause, "No login or retry helps. Its page on GitHub has the notice.")
        if self.status == 403 and self.sign_on.startswith("required"):
            link = re.search(r"url=(https://[!-~]+)", self.sign_on)
            remedy = f"Authorize it at {link[1]}" if link else "Authorize it in your settings on GitHub."
            return LoginError(f"The owner of {repo} requires single sign-on, which the token lacks.", remedy)
        return None


@dataclass(frozen=True, slots=True)
class Allowance:
    """The requests `left` under the rate limit, and the `seconds` until it is renewed."""

    left: int
    seconds: float


class ServerFault(SyncError):
    """GitHub answered each attempt with an error of its own, and named no time to wait."""


class _Passing(Exception):
    """A fault that may be gone on the next attempt."""

    def __init__(self, cause: str, wait: float = 0.0, *, slow: bool = False, at_server: bool = False) -> None:
        self.cause, self.wait, self.slow = cause, wait, slow
        self.error = ServerFault if at_server and not wait else SyncError


class Client:
    """No request or pause outlasts `deadline`, which is on the monotonic clock."""

    def __init__(
        self,
        base: str,
        host: str,
        token: Token | None,
        sleep: Callable[[float], None] = time.sleep,
        deadline: float = math.inf,
    ) -> None:
        self.base, self.host, self.token = base, host, token
        self.requests = 0
        self.allowance: Allowance | None = None
        self._sleep, self._sleep_left, self._deadline = sleep, _MOST_SLEEP, deadline
        self._pauses: tuple[float, ...] = _PAUSES
        self._patience = math.inf
        self._session = requests.Session()
        # With no `auth`, requests would put a netrc entry in the token's place.
        self._session.auth = self._authorize
        self._session.headers.update(
            {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": API_VERSION, "User-Agent": "dsh-plan"}
        )

    def close(self) -> None:
        self._session.close()

    @contextmanager
    def hurried(self, seconds: float) -> Iterator[None]:
        """Nothing is tried twice, GitHub is waited for so many seconds in all, and half of the time left is kept."""
        now, before = time.monotonic(), (self._pauses, self._patience, self._deadline)
        self._pauses, self._patience, self._deadline = (), seconds, now + (self._deadline - now) / 2
        try:
            yield
        finally:
            self._pauses, self._patience, self._deadline = before

    def reach(self) -> float:
        """How many more requests are likely to be answered before the rate limit or the deadline."""
        in_time = max(0.0, self._deadline - time.monotonic()) / _USUAL_SECONDS
        return min(in_time, self.allowance.left) if self.allowance else in_time

    def owns(self, url: str) -> bool:
        """Whether a URL is on this API's origin, and so may be sent the token."""
        try:
            return _origin(url) == _origin(self.base)
        except ValueError:
            return False

    def get(self, url: str, etag: str | None = None) -> Reply:
        """Raises `SyncError` when GitHub cannot be reached or asks for a long wait, and `LoginError` on a 401."""
        pauses = list(self._pauses)
        while True:
            try:
                return self._attempt(url, etag)
            except _Passing as fault:
                # Three attempts that each ran into the timeout have taken long enough.
                if len(pauses) <= fault.slow or fault.wait > min(self._sleep_left, self._time_left()):
                    remedy = f"Try again in {duration(fault.wait)}." if fault.wait else "Try again later."
                    raise fault.error(fault.cause, remedy) from None
                pause = min(max(pauses.pop(0), fault.wait), self._sleep_left)
                self._sleep_left -= pause
                self._sleep(pause)

    def _time_left(self) -> float:
        if (left := min(self._patience, self._deadline - time.monotonic())) <= 0:
            raise SyncError("The sync ran out of time.", "The next one goes on from there.")
        return left

    def _authorize(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self.token:
            request.headers["Authorization"] = f"Bearer {self.token.secret}"
        return request

    def _attempt(self, url: str, etag: str | None) -> Reply:
        began = time.monotonic()
        response, answered = self._follow(url, etag)
        self._patience -= time.monotonic() - began
        left, reset = (_seconds(response.headers.get(f"X-RateLimit-{name}")) for name in ("Remaining", "Reset"))
        self.allowance = (
            None if left is None or reset is None else Allowance(int(left), max(0.0, reset - _date(response)))
        )
        try:
            data = None if response.status_code == 304 else json.loads(response.content)
        except (ValueError, RecursionError):
            data = None
        link = response.links.get("next", {}).get("url")
        next_url = self._onward(answered, link) if link else None
        if next_url == answered:
            raise SyncError(_CIRCLE, "Try again later.")
        tag, sign_on = response.headers.get("ETag"), response.headers.get("X-GitHub-SSO", "")
        last = re.search(r"[?&]page=([0-9]{1,9})\b", response.links.get("last", {}).get("url", ""))
        pages = int(last[1]) if last else None
        reply = Reply(response.status_code, data, _date(response), tag, next_url, answered != url, sign_on, pages)
        if reply.status == 401:
            cause = f"GitHub refused the token from {self.token.source}." if self.token else "GitHub wants a login."
            renew = self.token and self.token.source != "gh"
            raise LoginError(cause, "Put a valid one there, or unset it." if renew else how_to_log_in(self.host))
        if reply.status in (403, 429):
            self._raise_if_limited(response, reply)
        if reply.status >= 500 or reply.status == 408:
            wait = _seconds(response.headers.get("Retry-After"))
            raise _Passing(f"GitHub answered with an error ({reply.status}).", wait or 0.0, at_server=True)
        if reply.status < 400 and not (reply.status == 304 and etag) and not isinstance(data, dict | list):
            raise _Passing(f"{urlsplit(url).netloc} answered with something other than JSON, as a Wi-Fi portal does.")
        return reply

    def _follow(self, url: str, etag: str | None) -> tuple[requests.Response, str]:
        """The answer, and the URL that gave it."""
        url = self._onward(self.base, url)
        for _ in range(_MOST_REDIRECTS):
            left = self._time_left()
            timeouts = (min(_CONNECT_SECONDS, left), min(_SILENCE_SECONDS, left))
            self.requests += 1
            headers = {"If-None-Match": etag} if etag else {}
            place = urlsplit(url).netloc
            try:
                response = self._session.get(url, headers=headers, timeout=timeouts, allow_redirects=False)
            except requests.exceptions.SSLError as error:
                if "certificate" not in str(error).lower():
                    raise _Passing(f"The secure connection to {place} was cut.") from None
                remedy = "If your network has its own certificate authority, name its file in REQUESTS_CA_BUNDLE."
                raise SyncError(f"The secure connection to {place} failed.", remedy) from None
            except requests.Timeout:
                raise _Passing(f"{place} did not answer in time.", slow=True) from None
            except (OSError, ValueError):
                # The library's own words may hold a proxy's password.
                raise _Passing(f"Cannot reach {place}: the connection failed or was cut.") from None
            if not response.is_redirect:
                return response, url
            url = self._onward(url, response.headers["Location"])
        raise SyncError(_CIRCLE, "Try again later.")

    def _onward(self, url: str, link: str) -> str:
        with suppress(ValueError):
            if self.owns(target := urljoin(url, link)):
                return target
        remedy = "Check DSH_PLAN_API_URL and any proxy."
        raise SyncError(
            f"An answer from {urlsplit(self.base).netloc} leads to another host, so it is not followed.", remedy
        )

    def _raise_if_limited(self, response: requests.Response, reply: Reply) -> None:
        wait = _seconds(response.headers.get("Retry-After"))
        if wait is None and self.allowance and not self.allowance.left:
            wait = self.allowance.seconds + 1
        if wait is None and reply.status == 403 and "rate limit" not in reply.message.lower():
            return
        cause = "GitHub's rate limit is used up."
        if wait is not None and wait <= self._sleep_left:
            raise _Passing(cause, wait)
        remedy = f"Try again in {duration(wait or 60)}."
        raise SyncError(
            cause, remedy if self.token else f"{remedy} A login raises the limit. {how_to_log_in(self.host)}"
        )


def _origin(url: str) -> tuple[str, str | None, int]:
    parts = urlsplit(url)
    if "@" in parts.netloc or "\\" in parts.netloc:
        raise ValueError("parsers disagree on the host of such a URL")
    return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _seconds(header: str | None) -> float | None:
    return float(header) if header and header.isascii() and header.isdigit() and len(header) < 12 else None


def _date(response: requests.Response) -> float:
    with suppress(ValueError, OverflowError):
        if parts := parsedate_tz(response.headers.get("Date")):
            return mktime_tz(parts)
    return time.time()
