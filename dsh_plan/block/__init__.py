"""The block: one reader for the linter and the sync, and its writer."""

from dsh_plan.block.reader import BlockReading, parse_block, read_block
from dsh_plan.block.writer import render_block

__all__ = ["BlockReading", "parse_block", "read_block", "render_block"]
