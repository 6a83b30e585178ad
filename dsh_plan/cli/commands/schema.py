from __future__ import annotations

import click

from dsh_plan.cli.console import stdout
from dsh_plan.schemas import FILES, schema_text


@click.command("schema")
@click.argument("name", type=click.Choice(list(FILES)), default="block")
@click.option("--json", is_flag=True, hidden=True, expose_value=False)
def command(name: str) -> None:
    """Print the JSON Schema of the block, or of another format."""
    stdout().write(schema_text(name))
