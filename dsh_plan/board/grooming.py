"""The groom tab: the findings, which are slow to gather and so are kept, and the user's rulings on them."""

from __future__ import annotations

import threading

from dsh_plan.board.remedies import offered
from dsh_plan.errors import RefusalError
from dsh_plan.groom.findings import GroomFinding, Grooming
from dsh_plan.groom.grooming import groom, rule_on
from dsh_plan.groom.script import write_groom_script
from dsh_plan.model import Json
from dsh_plan.workspace.repo import Workspace

_RULED = {True: "Accepted the finding on #{}.", False: "Dismissed the finding on #{}.", None: "#{} is undecided again."}


class Groomer:
    """It has a lock of its own, so that the plan's views and changes never wait for it."""

    def __init__(self, *, links: bool, offline: bool) -> None:
        self._has_links, self._offline, self._lock = links, offline, threading.Lock()
        self._kept: tuple[object, Grooming] | None = None

    def view(self, workspace: Workspace, most: int) -> Json:
        with self._lock:
            grooming = self._current(workspace)
        groups = {"findings": grooming.findings, "dismissed": grooming.dismissed}
        notes = [*grooming.notes, *(warning.parts or warning.message for warning in grooming.warnings)]
        return {
            **{name: {"total": len(own), "rows": list(map(self._row, own[:most]))} for name, own in groups.items()},
            "accepted": sum(finding.accepted for finding in grooming.findings),
            # The demo has no clone to miss.
            "notes": [offered(note, offline=self._offline) for note in notes if self._has_links],
        }

    def script(self, workspace: Workspace) -> Json:
        with self._lock:
            grooming = self._current(workspace)
        return {"script": write_groom_script(grooming), "accepted": sum(one.accepted for one in grooming.findings)}

    def rule(self, workspace: Workspace, issue: int, evidence: object, accepted: bool | None) -> Json:
        """`evidence` is what the user read, and so all that the ruling may be about."""
        with self._lock:
            grooming = self._current(workspace)
            if not any(
                (one.issue, one.evidence) == (issue, evidence) for one in grooming.findings + grooming.dismissed
            ):
                raise RefusalError(f"The finding on #{issue} has changed or gone.", "Nothing was decided.")
            grooming = rule_on(workspace, grooming, [issue], accepted)
            self._kept = workspace.stamp(), grooming
        return {"message": _RULED[accepted].format(issue)}

    def _current(self, workspace: Workspace) -> Grooming:
        stamp = workspace.stamp()
        if not self._kept or self._kept[0] != stamp:
            self._kept = stamp, groom(workspace, offline=True)
        return self._kept[1]

    def _row(self, finding: GroomFinding) -> Json:
        return finding.to_json() | {"url": self._has_links and finding.url}
