"""The snapshot that the page is served from. A large plan takes seconds, so it is made again only after a change."""

from __future__ import annotations

from dsh_plan.board.changes import Baseline
from dsh_plan.board.snapshot import Snapshot
from dsh_plan.board.wording import Wording
from dsh_plan.watch.rounds import look
from dsh_plan.workspace.repo import Workspace
from dsh_plan.workspace.stamp import stamp


class Latest:
    """For one thread at a time, though any may read `snapshot`. The demo has no links, and sends no notifications."""

    def __init__(self, wording: Wording, *, demo: bool) -> None:
        self._wording, self._demo = wording, demo
        self._stamp: object = None
        # What changed is counted from here too, since a user may never have run `plan`.
        self._baseline: Baseline | None = None
        self.snapshot: Snapshot | None = None

    def renew(self, workspace: Workspace) -> Snapshot:
        is_complete, now = workspace.age() is not None, stamp(workspace)
        if self.snapshot is None or now != self._stamp:
            self.snapshot = None
            plan = workspace.plan(offline=True) if self._demo else look(workspace)
            baseline = self._baseline or Baseline.of(plan)
            # Issues that a first sync has yet to reach would be shown as new.
            self._baseline = baseline if is_complete else self._baseline
            self.snapshot, self._stamp = Snapshot(plan, baseline, self._wording, links=not self._demo), now
        return self.snapshot

    def mark_seen(self, workspace: Workspace) -> None:
        self.snapshot = self._baseline = None
        workspace.plan(offline=True, mark_shown=True)
