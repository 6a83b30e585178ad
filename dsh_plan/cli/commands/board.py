from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from dsh_plan.cli.console import Span, complain, stderr, stdout
from dsh_plan.cli.options import Function, repo_option, within
from dsh_plan.programs import open_browser

if TYPE_CHECKING:
    from dsh_plan.board.source import Source

USUAL_PORT = 7341


def serving_options(function: Function) -> Function:
    words = f"The port, by default {USUAL_PORT}. 0 picks a free one."
    port = click.option("--port", type=int, callback=within(0, 65535), metavar="N", help=words)
    return port(click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")(function))


@click.command("board")
@serving_options
@repo_option
@click.option("--offline", is_flag=True, help="Use the stored issues, and no network.")
def command(port: int | None, no_open: bool, repo: str | None, offline: bool) -> None:
    """Open the plan in a browser, to look at and act on.

    It serves on loopback until Ctrl-C, and syncs when the plan is over five minutes old. It needs the board extra.
    """
    from dsh_plan.board.source import repo_source

    run_board(lambda: repo_source(repo, offline=offline), port, no_open)


def run_board(find_source: Callable[[], Source], port: int | None, no_open: bool) -> None:
    from dsh_plan.board.service import Service
    from dsh_plan.board.syncing import in_thread
    from dsh_plan.cli.extras import needing_extra

    with needing_extra("board", "The board needs the board extra, which brings Starlette and uvicorn."):
        from dsh_plan.board.server import PortError, listen, serve

    source = find_source()
    try:
        listener = listen(USUAL_PORT if port is None else port)
    except PortError as error:
        if port is not None:
            raise
        listener = listen(0)
        complain("warning", f"{error.cause} The board takes a free one instead.")

    def announce(address: str, for_browser: str) -> None:
        stdout().line(address)
        stderr().line(Span(f"That is the board of {source.repo}. Ctrl-C stops it.", "dim"))
        if not no_open:
            # Some browsers return only when they are closed.
            in_thread(lambda: _open_browser(for_browser))

    with listener:
        serve(Service(source, lambda message: complain("warning", message)), listener, announce)


def _open_browser(address: str) -> None:
    if not open_browser(address):
        complain("warning", "No browser could be opened. Open the address above in one.")
