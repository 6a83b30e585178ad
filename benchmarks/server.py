"""Serve a made-up backlog on loopback from ready-made pages, so that a sync's time is the client's.

python -m benchmarks.server SHAPE COUNT     # prints its URL
"""

from __future__ import annotations

import json
import sys
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from benchmarks.backlog import Task, tasks

SLUG = "bench/backlog"


def _row(task: Task, url: str, time: str) -> dict[str, object]:
    return {
        "repository_url": f"{url}/repos/{SLUG}",
        "number": task.number,
        "state": "open",
        "title": task.title,
        "body": task.body,
        "labels": [{"name": task.priority}] if task.priority else [],
        "user": {"login": "maintainer"},
        "author_association": "MEMBER",
        "created_at": time,
        "updated_at": time,
    }


def serve(shape: str, count: int) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            address = urlsplit(self.path)
            query = dict(parse_qsl(address.query))
            body = b"[]" if address.query else json.dumps({"id": 1, "full_name": SLUG, "login": "maintainer"}).encode()
            self.send_response(200)
            if query.get("state") == "open":
                body = pages[at := int(query.get("after", 0))]
                if at + 1 < len(pages):
                    self.send_header("Link", f'<{url}{address.path}?state=open&after={at + 1}>; rel="next"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Silent."""

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    yesterday = (datetime.now(timezone.utc) - timedelta(days=1)).strftime("%Y-%m-%dT%H:%M:%SZ")
    rows = [_row(task, url, yesterday) for task in tasks(shape, count)]
    pages = [json.dumps(rows[at : at + 100]).encode() for at in range(0, count, 100)]
    print(url, flush=True)
    server.serve_forever()


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
