"""The command line: arguments in, words out."""

from dsh_plan.cli.app import main

__all__ = ["main"]
