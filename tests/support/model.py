"""A stand-in System One server, over real HTTP on loopback. It shows the wiring, and nothing of a model's quality."""

import json
import threading
from dataclasses import dataclass, field
from http.server import ThreadingHTTPServer

from tests.support.serving import QuietHandler

# What `Model.answer` may return in place of a value: the reply then lacks that answer.
OMIT = object()
# What `Model.intercept` may return in place of a `Raw`.
HANG_UP = "hang up"
SILENCE = "silence"


@dataclass
class Raw:
    """A whole response. A body that is not bytes is sent as JSON."""

    status: int = 200
    body: object = b"{}"
    headers: dict = field(default_factory=dict)


@dataclass
class Call:
    body: dict
    headers: dict
    path: str

    @property
    def state(self):
        return self.body["state"]

    @property
    def questions(self):
        return self.body["questions"]


class Model:
    """Use it in a `with`, and give `settings` to the code under test.

    `answer(question id, state)` returns a number, a choice, a whole answer as a dict, `OMIT`, or None for a default
    that changes no plan. `intercept(call)` may return trouble in place of the reply.
    """

    def __init__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1/systemone"
        self.settings = {
            "allowExternalJudgment": True,
            "decision": {"provider": "custom", "url": self.url, "model": "stand-in"},
        }
        self.calls = []
        self.answer = lambda question, state: None
        self.intercept = lambda call: None
        self.stopped = threading.Event()
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self.stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, status, body=b"{}", **headers):
        """Meet every request with this response. `Retry_After="1"` stands for the header `Retry-After`."""
        self.intercept = lambda call: Raw(status, body, {name.replace("_", "-"): own for name, own in headers.items()})

    def recover(self):
        self.intercept = lambda call: None

    def asked(self):
        """The id of each question so far."""
        return [question for call in self.calls for question in call.questions]

    def reply(self, call):
        answers = {}
        for name, question in call.questions.items():
            kind, value = question["type"], self.answer(name, call.state)
            if value is None:
                value = {"score": 1, "noul": 0.2 if name == "merge" else 0.9, "choice": "none"}[kind]
            if value is not OMIT:
                answers[name] = value if isinstance(value, dict) else {"type": kind, kind: value}
        return {"model": call.body["model"], "answers": answers, "usage": {"input_tokens": 100, "output_tokens": 5}}


class _Handler(QuietHandler):
    def do_POST(self):
        model = self.server.model
        call = Call(json.loads(self.rfile.read(int(self.headers["Content-Length"]))), dict(self.headers), self.path)
        model.calls.append(call)
        response = model.intercept(call) or Raw(200, model.reply(call))
        if response == SILENCE:
            model.stopped.wait()
        self.close_connection = not isinstance(response, Raw)
        if isinstance(response, Raw):
            body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
            self.send_response_only(response.status)
            for name, value in ({"Content-Length": str(len(body))} | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
