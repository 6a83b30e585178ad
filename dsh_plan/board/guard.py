"""Who may talk to the board, and what its page may do."""

from __future__ import annotations

import hmac
import os
import re
import secrets
from pathlib import Path

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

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
