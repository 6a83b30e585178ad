from __future__ import annotations

import sys

import click

from dsh_plan.cli.console import complain


@click.command("mcp")
def command() -> None:
    """Serve the plan to an agent, over MCP on stdio.

    Its tools are issue_draft, issue_plan_read and issue_plan_update. An agent's host runs this command, and it ends
    when its input does. It needs the mcp extra.
    """
    from dsh_plan.cli.extras import needing_extra

    with needing_extra("mcp", "The MCP server needs the mcp extra, with version 2 of the SDK."):
        from dsh_plan.mcp.server import serve
    if sys.stdin and sys.stdin.isatty():
        complain("warning", "This server waits for MCP messages: have an agent's host run it. Ctrl-C stops it.")
    serve()
