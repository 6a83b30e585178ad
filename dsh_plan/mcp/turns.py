"""Calls take turns to plan. A large plan takes 40 MB, and threads would make several no sooner than one by one."""

from __future__ import annotations

import threading
from contextlib import AbstractContextManager
from pathlib import Path

from dsh_plan.workspace.repo import Workspace

_locks: dict[Path, threading.Lock] = {}


def turn_to_plan(workspace: Workspace) -> AbstractContextManager[object]:
    """One for each repo, so that a locked store holds up no other. Never sync while holding it."""
    return _locks.setdefault(workspace.store, threading.Lock())
