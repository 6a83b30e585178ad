"""What pull requests and closed issues say of the open ones: who is on them, and which are probably done."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Reversible

from dsh_plan.backlog import Backlog, Closed, Issue, Reading
from dsh_plan.model import Ref
from dsh_plan.plan.records import Ignored, NeedsHuman, PullRequest
from dsh_plan.planner.dependencies import Dependencies
from dsh_plan.planner.statements import ignored_statements
from dsh_plan.planner.trust import Trust, same_person
from dsh_plan.times import to_seconds

_MOST_SHOWN, _MOST_IGNORED = 10, 5
# A pull request that names more, as a release does, is about none of them.
_MOST_NAMED = 10
# Deleting the branch, or a bot's comment, follows a merge within this time.
_SETTLING_SECONDS = 300


class History:
    """By open issue: the pull requests that it is `named_by`, and what is `ignored` for lack of trust."""

    def __init__(self, backlog: Backlog, items: Mapping[int, Issue], trust: Trust, dependencies: Dependencies) -> None:
        self._backlog, self._items, self._trust, self._dependencies = backlog, items, trust, dependencies
        self._closed = {one.number: one for one in sorted(backlog.closed, key=lambda one: one.number)}
        self.named_by: defaultdict[int, list[PullRequest]] = defaultdict(list)
        self.ignored: defaultdict[int, list[Ignored]] = defaultdict(list)
        self._solved_by: defaultdict[int, list[int]] = defaultdict(list)
        self._children: defaultdict[int, set[Ref]] = defaultdict(set)
        for number, one in ignored_statements(items, trust, dependencies.blockers):
            self._ignore(number, one)
        for number, issue in dependencies.issues.items():
            own = issue.reading
            if own and (own.block or own.files or own.stated) and not trust.trusts(issue.author):
                self._ignore(number, Ignored(issue.author.login, "facts"))
            parent = dependencies.issues.get(own.parent or 0) if own else None
            if parent and not (trust.trusts(issue.author) or same_person(issue.author, parent.author)):
                self._ignore(number, Ignored(issue.author.login, "parent", f"#{parent.number}"))
        naming: list[Issue | Closed] = [item for item in items.values() if item.is_pull_request]
        naming += standing_merges(self._closed.values())
        for pull in naming:
            self._note(pull)
        for pulls in self.named_by.values():
            pulls.sort(key=lambda one: (not one.closes, one.merged, -one.number))
            del pulls[_MOST_SHOWN:]
        for child in self._closed.values():
            parent = None if child.is_pull_request or child.parent else items.get(child.reading.parent or 0)
            if parent and (trust.trusts(child.author) or same_person(child.author, parent.author)):
                self._children[parent.number].add(Ref(child.number))

    def probably_done(self) -> dict[int, NeedsHuman]:
        found, dependencies = {}, self._dependencies
        for number, issue in dependencies.issues.items():
            if pulls := self._solved_by.get(number):
                found[number] = NeedsHuman(issue=number, reason="probably-done", pull_requests=tuple(pulls))
            elif not dependencies.of(number) and number not in dependencies.unread and (parts := self._parts(issue)):
                found[number] = NeedsHuman(issue=number, reason="probably-done", parts=parts)
        for child in dependencies.issues.values():
            # The user may have lifted an open sub-issue as a blocker.
            if child.parent in found and found[child.parent].parts:
                del found[child.parent]
        return found

    def _ignore(self, number: int, one: Ignored) -> None:
        if len(own := self.ignored[number]) < _MOST_IGNORED and one not in own:
            own.append(one)

    def _note(self, pull: Issue | Closed) -> None:
        reading, trusted = pull.reading or Reading(), self._trust.trusts(pull.author)
        named = reading.mentions if len(reading.mentions) <= _MOST_NAMED else ()
        for number in {*reading.closes, *named} & self._items.keys():
            issue, merged = self._items[number], isinstance(pull, Closed)
            if issue.is_pull_request or (isinstance(pull, Closed) and pull.closed_at < issue.created_at):
                continue
            closes = number in reading.closes and number not in reading.hedged
            self.named_by[number].append(PullRequest(pull.number, pull.title, merged, closes, not trusted))
            # GitHub does not say when an issue was reopened, only that it was no later than its last update.
            if not closes or (isinstance(pull, Closed) and issue.reopened and issue.updated_at >= pull.closed_at):
                continue
            if not (trusted or pull.author.bot or is_as_merged(pull)):
                self._ignore(number, Ignored(pull.author.login, "pull-request", f"#{pull.number}"))
            elif merged:
                self._solved_by[number].insert(0, pull.number)

    def _parts(self, issue: Issue) -> int:
        """How many parts it has if all are closed, and otherwise 0."""
        reading, linked = issue.reading or Reading(), self._children.get(issue.number, set())
        listed = {*reading.parts, *reading.ticked}
        if reading.more_to_do or not (listed or linked or issue.sub_issue_count):
            return 0
        if not all(self._is_closed(ref, ref in reading.ticked) for ref in listed):
            return 0
        # Links do not say how many parts there are to be, so a single one is too little to go by.
        if not listed and not issue.sub_issue_count and len(linked) < 2:
            return 0
        known = [self._closed.get(0 if ref.repo else ref.number) for ref in listed | linked]
        others = sum(one is not None and one.parent != issue.number for one in known)
        # A part of which little is known is likely to be one of the sub-issues.
        return max(len(known), issue.sub_issue_count + others)

    def _is_closed(self, ref: Ref, is_ticked: bool) -> bool:
        if not ref.repo and (ref.number in self._items or self._backlog.listed_up_to is not None):
            return False
        if not ref.repo and ref.number in self._closed:
            return True
        state = self._backlog.elsewhere.get(ref)
        return state in ("closed", "duplicate") or (is_ticked and state != "open")


def standing_merges(closed: Reversible[Closed]) -> Iterator[Closed]:
    """Newest first, from items in order of number. A revert that is reverted in its turn undoes nothing."""
    reverted: set[int] = set()
    later_titles: set[str] = set()
    for pull in reversed(closed):
        if pull.merged and pull.number not in reverted and f'Revert "{pull.title}"' not in later_titles:
            later_titles.add(pull.title)
            reverted.update(pull.reading.reverts)
            yield pull


def is_as_merged(pull: Issue | Closed) -> bool:
    """Whoever merged a stranger's pull request vouched for its text, but its author can still edit that."""
    return isinstance(pull, Closed) and to_seconds(pull.updated_at) - to_seconds(pull.closed_at) <= _SETTLING_SECONDS
