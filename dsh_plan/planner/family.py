"""Parents and sub-issues."""

from __future__ import annotations

from collections.abc import Mapping

from dsh_plan.backlog import Issue
from dsh_plan.model import Ref
from dsh_plan.planner.graph import reverse, tangles


class Family:
    """The trees of open issues. `top_down` lists their members, each after its parent."""

    def __init__(self, issues: Mapping[int, Issue]) -> None:
        parent = {ref.number: n for n, issue in issues.items() for ref in issue.sub_issues if not ref.repo}
        parent |= {n: issue.parent for n, issue in issues.items() if issue.parent}
        self.parent = {
            child: own for child, own in parent.items() if child in issues and own in issues and own != child
        }
        # Halfway through a sync, two issues may each seem to be the other's parent.
        for loop in tangles({child: [own] for child, own in self.parent.items()}):
            del self.parent[loop[0]]
        # The parent of each sub-issue that is in another repo, is closed, or has not been listed yet.
        self.absent = {
            ref: n for n, issue in issues.items() for ref in issue.sub_issues if ref.repo or ref.number not in issues
        }

        children = reverse({child: [own] for child, own in sorted(self.parent.items())})
        self.top_down: list[int] = []
        stack = [number for number in children if number not in self.parent]
        while stack:
            self.top_down.append(number := stack.pop())
            stack += children.get(number, ())
        # In this order a tree is one run, so "is it in the tree?" is a comparison.
        self._position = {number: position for position, number in enumerate(self.top_down)}
        self._size = dict.fromkeys(self.top_down, 1)
        for number in reversed(self.top_down):
            if number in self.parent:
                self._size[self.parent[number]] += self._size[number]

    def holds(self, ancestor: int, ref: Ref) -> bool:
        """Whether an issue is the ancestor or lies below it."""
        member = self.absent.get(ref, None if ref.repo else ref.number)
        if member not in self._position or ancestor not in self._position:
            return False
        return 0 <= self._position[member] - self._position[ancestor] < self._size[ancestor]
