"""A stand-in for GitHub's issue API, over real HTTP on loopback. `hub.py` has the issues that it serves."""

import hashlib
import json
import re
import threading
from dataclasses import dataclass
from email.utils import formatdate
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.hub import SLUG, Answer, Hub
from tests.support.serving import QuietHandler

# What `GitHub.intercept` may return in place of an `Answer`.
HANG_UP = "hang up"
HALF_A_BODY = "half a body"


@dataclass
class Seen:
    method: str
    path: str
    query: dict
    headers: dict
    status: int = 0


class GitHub(Hub):
    """`allowance` is the number of requests left before the rate limit. `token`, if set, is the only one accepted."""

    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        super().__init__(f"http://127.0.0.1:{self._server.server_port}")
        self.seen = []
        self._reported = 0
        self.allowance = None
        self.token = None
        self.intercept = lambda seen: None
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def asked(self):
        """The paths requested since the last call, each without the part that names this repo."""
        own = rf"^/(repos/{SLUG}|repositories/{self.repo_id})/?"
        paths = [re.sub(own, "", seen.path) or "repo" for seen in self.seen[self._reported :]]
        self._reported = len(self.seen)
        return paths

    def fail(self, when, trouble=None):
        """Meet each request that `when` picks with the trouble, or else with a 502."""
        self.intercept = lambda seen: (trouble or Answer(502, {})) if when(seen) else None

    def recover(self):
        self.intercept, self.allowance = lambda seen: None, None

    def _limits(self):
        return {"X-RateLimit-Remaining": str(self.allowance), "X-RateLimit-Reset": str(self.clock + 1800)}

    def respond(self, seen):
        given = seen.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.allowance == 0:
            return Answer(403, {"message": "API rate limit exceeded"}, self._limits())
        if (given and self.token not in (None, given)) or (seen.path == "/user" and not given):
            return Answer(401, {"message": "Bad credentials"})
        answer = (
            Answer(404, {"message": "Not Found"}) if self.private and not given else self.get(seen.path, seen.query)
        )
        if answer.status == 200:
            answer.headers["ETag"] = f'"{hashlib.md5(json.dumps(answer.body).encode()).hexdigest()}"'
            if seen.headers.get("If-None-Match") == answer.headers["ETag"]:
                answer = Answer(304, b"")
        if self.allowance and not (answer.status == 304 and given):
            self.allowance -= 1
            answer.headers |= self._limits()
        return answer


class _Handler(QuietHandler):
    def parse_request(self):
        if parsed := super().parse_request():
            url = urlsplit(self.path)
            self.seen = Seen(self.command, url.path, dict(parse_qsl(url.query)), dict(self.headers))
            self.server.github.seen.append(self.seen)
        return parsed

    def do_GET(self):
        github = self.server.github
        trouble = github.intercept(self.seen)
        self.close_connection = trouble in (HANG_UP, HALF_A_BODY)
        if trouble == HANG_UP:
            return
        answer = trouble if isinstance(trouble, Answer) else github.respond(self.seen)
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        self.seen.status = answer.status
        self.send_response_only(answer.status)
        headers = {"Date": formatdate(github.clock, usegmt=True), "Content-Length": str(len(body))} | answer.headers
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if trouble == HALF_A_BODY else body)
