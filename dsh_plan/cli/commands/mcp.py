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
    try:
        from dsh_plan.mcp.server import serve
    except ImportError as error:
        if (error.name or "").startswith("dsh_plan"):
            raise
        from dsh_plan.cli.extras import missing_extra

        raise missing_extra("mcp", "The MCP server needs the mcp extra, with version 2 of the SDK.") from None
    if sys.stdin and sys.stdin.isatty():
        complain("warning", "This server waits for MCP messages: have an agent's host run it. Ctrl-C stops it.")
    serve()
