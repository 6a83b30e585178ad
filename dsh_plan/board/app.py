"""The web application: the page's files, and HTTP round the routes in `api`."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from dsh_plan.board.api import ROUTES, Handler
from dsh_plan.board.desk import Desk
from dsh_plan.board.jobs import result_of
from dsh_plan.errors import ArgumentError, DshPlanError, LoginError, RefusalError, RepoError, SyncError
from dsh_plan.model import Json

Endpoint = Callable[[Request], Awaitable[Response]]

_MOST_BODY_BYTES = 64 * 1024
# Python asks the registry on Windows, which may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_STATUSES = {ArgumentError: 400, RefusalError: 400, SyncError: 502, LoginError: 502, RepoError: 502}


def build_app(desk: Desk, stopping: asyncio.Event) -> Starlette:
    files = [path for path in (Path(__file__).parent / "static").iterdir() if path.suffix in _TYPES]
    routes = [Route("/" + path.name.removesuffix("index.html"), _file(path)) for path in files]
    routes += [Route(f"/api/{name}", _api(desk, own, stopping), methods=list(own)) for name, own in ROUTES.items()]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_such_route})


def _file(path: Path) -> Endpoint:
    content = path.read_bytes()

    async def endpoint(request: Request) -> Response:
        return Response(content, media_type=_TYPES[path.suffix])

    return endpoint


def _api(desk: Desk, handlers: Mapping[str, Handler], stopping: asyncio.Event) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        method = "GET" if request.method == "HEAD" else request.method
        try:
            values = dict(request.query_params) if method == "GET" else await _body(request)
            return await result_of(lambda: _json(handlers[method](desk, values)), stopping)
        except (DshPlanError, OSError) as error:
            status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
            return _json({"error": str(error)}, status)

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
