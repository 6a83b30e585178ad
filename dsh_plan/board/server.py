"""Listen on loopback, and serve until told to stop."""

from __future__ import annotations

import asyncio
import errno
import os
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from dsh_plan.board.app import Guard, build_app
from dsh_plan.board.service import Service
from dsh_plan.board.syncing import Stopping, result_of
from dsh_plan.errors import DshPlanError

_LOOPBACK = "127.0.0.1"
_LOOK_SECONDS = 60
_GRACE_SECONDS = 3


class PortError(DshPlanError):
    """The port cannot be listened on."""


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port))
    except OSError as error:
        why = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be used: {os.strerror(error.errno or 0)}"
        raise PortError(f"Port {port} {why}.", "Name another with --port, or let --port 0 pick a free one.") from None


def serve(service: Service, listener: socket.socket, announce: Callable[[str, str], None]) -> None:
    """`announce` gets the address with this run's token, and one to open a browser at. It returns on a signal."""
    token, port, stopping = secrets.token_urlsafe(32), listener.getsockname()[1], asyncio.Event()
    guard = Guard(build_app(service, stopping), token, port)
    config = uvicorn.Config(
        guard,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config, service, stopping)
    # uvicorn raises a signal again once it has stopped, which by default would skip the callers' clean-up.
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    heeded = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    former = {number: signal.signal(number, lambda *_: setattr(server, "should_exit", True)) for number in heeded}
    try:
        announce(f"http://{_LOOPBACK}:{port}/#token={token}", f"http://{_LOOPBACK}:{port}{guard.ticket}")
        asyncio.run(server.serve([listener]))
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service, stopping: asyncio.Event) -> None:
        super().__init__(config)
        self._service, self._stopping = service, stopping

    async def main_loop(self) -> None:
        looking = asyncio.ensure_future(self._keep_fresh())
        try:
            await super().main_loop()
        finally:
            looking.cancel()
            self._stopping.set()

    async def _keep_fresh(self) -> None:
        """Browsers put hidden tabs to sleep, and notifications should come all the same."""
        while True:
            with suppress(Stopping):
                await result_of(self._service.keep_fresh, self._stopping)
            await asyncio.sleep(_LOOK_SECONDS)
