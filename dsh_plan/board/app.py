"""The web application: the page's files, and HTTP round the routes in `api`."""

from __future__ import annotations

import asyncio
import hmac
import json
import os
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dsh_plan.board.api import ROUTES, Handler
from dsh_plan.board.remedies import failure
from dsh_plan.board.service import Service
from dsh_plan.board.syncing import result_of
from dsh_plan.errors import ArgumentError, DshPlanError, LoginError, RefusalError, RepoError, SyncError
from dsh_plan.model import Json

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "Content-Security-Policy": _POLICY,
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}

Endpoint = Callable[[Request], Awaitable[Response]]

_MOST_BODY_BYTES = 64 * 1024
# Python asks the registry on Windows, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {ArgumentError: 400, RefusalError: 400, SyncError: 502, LoginError: 502, RepoError: 502}


def build_app(service: Service, stopping: asyncio.Event) -> Starlette:
    files = [path for path in (Path(__file__).parent / "static").iterdir() if path.suffix in _TYPES]
    routes = [Route("/" + path.name.removesuffix("index.html"), _file(path)) for path in files]
    routes += [Route(f"/api/{name}", _api(service, own, stopping), methods=list(own)) for name, own in ROUTES.items()]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_such_route})


def _file(path: Path) -> Endpoint:
    content = path.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=_TYPES[path.suffix])

    return endpoint


def _api(service: Service, handlers: Mapping[str, Handler], stopping: asyncio.Event) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        try:
            values = dict(request.query_params) if method == "GET" else await _body(request)
            return await result_of(lambda: _json(handlers[method](service, values)), stopping)
        except (DshPlanError, OSError) as error:
            status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
            return _json(failure(error, offline=service.source.offline), status)

    return endpoint


async def _body(request: Request) -> Json:
    data = b""
    try:
        async for chunk in request.stream():
            if len(data := data + chunk) > _MOST_BODY_BYTES:
                raise ArgumentError("The body is over 64 KiB.")
        body = json.loads(data) if data.strip() or request.method == "PUT" else {}
    except (ValueError, RecursionError, ClientDisconnect):
        body = None
    if not isinstance(body, dict):
        raise ArgumentError("The body must be a JSON object.")
    return body


async def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return _json({"error": f"{error.detail}."}, error.status_code, error.headers)


def _json(document: Json, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # A title may hold half of a surrogate pair, which UTF-8 cannot.
    content = json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
    return Response(content, status, headers, "application/json")


class Guard:
    """Any site can make a browser call loopback, even under a name of its own. So Host and Origin are checked too.

    Other users can read a browser's command line. So it is given `ticket`, a path that leads to the token once.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self.ticket, self._ticket_used = f"/open/{secrets.token_urlsafe(32)}", False
        suffixes = (f":{port}", "") if port == 80 else (f":{port}",)
        self._hosts = {name + suffix for name in ("127.0.0.1", "localhost") for suffix in suffixes}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._own_answer(scope) or self._app)(scope, receive, send_with_headers)

    def _own_answer(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if host not in self._hosts or any(origin != f"http://{host}" for origin in headers.getlist("origin")):
            return JSONResponse({"error": "The board answers only its own page, at the address that it printed."}, 403)
        has_ticket = not self._ticket_used and hmac.compare_digest(scope["path"].encode(), self.ticket.encode())
        if has_ticket and not _is_another_user(scope["client"][1], scope["server"][1]):
            self._ticket_used = True
            return RedirectResponse(f"/#token={self._token.decode()}", 303)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and hmac.compare_digest(token.strip().encode(), self._token)
        if scope["path"].startswith(("/api/", "/open/")) and not has_token:
            error = "The token is missing, or is that of an earlier run. Open the address that the board printed."
            return JSONResponse({"error": error}, 401, {"WWW-Authenticate": "Bearer"})
        return None


def _is_another_user(client_port: int, port: int) -> bool:
    """Someone may read the ticket and be quicker than the browser. Linux says who owns a connection."""
    row = re.compile(rf":{client_port:04X} \w+:{port:04X}(?: +\S+){{4}} +(\d+) ")
    owners = (owner for table in Path("/proc/net").glob("tcp*") for owner in row.findall(table.read_text("ascii")))
    # Root relays for containers and for WSL, and can read the token anyway.
    return any(int(owner) not in (0, os.getuid()) for owner in owners)
