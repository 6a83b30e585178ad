"""Hypothesis strategies for what the planner takes. Each shrinks towards a few plain issues."""

from dataclasses import replace

from hypothesis import strategies as st

from dsh_plan.backlog import Answer, Backlog, Claim, Comment, Judgment, Override, Overrides, Reading, Statement
from dsh_plan.decision.questions import meaning
from dsh_plan.model import Block, Ref
from dsh_plan.plan.options import Options
from dsh_plan.planner.build import plan_backlog
from tests.support.backlogs import MEMBER, NOW, REPO, STRANGER, days_ago, issue, pull_request

_ELSEWHERE = {Ref(1, "octo/lib"): "open", Ref(2, "octo/lib"): "closed", Ref(3, "octo/vault"): "unreadable"}
_FILES = (
    *(f"{folder}/{name}" for folder in ("cart", "pay", "mail", "web/ui") for name in ("a.py", "b.py", "c.ts")),
    *("cart", "pay/*.py", "web/**", "mail/{a,b}.py", "README.md"),
)
_LABELS = ("P0", "P1", "P3", "P3", "bug", "bug", "size: S", "wontfix", "epic", "blocked")
_KEYS = ("importance", "unblocks", "size", "due", "bug", "votes", "activity")
_PERCENTS = st.sampled_from(range(100))


class _Drawing:
    """Weighted draws. Hypothesis alone would make every rare thing common, and leave no issue ready."""

    def __init__(self, draw):
        self.draw = draw

    def chance(self, percent):
        return self.draw(_PERCENTS) >= 100 - percent

    def one(self, choices):
        return self.draw(st.sampled_from(choices))

    def some(self, choices, counts):
        left = list(choices)
        return [left.pop(self.one(range(len(left)))) for _ in range(min(len(left), self.one(counts)))]


@st.composite
def planner_inputs(draw):
    """A backlog of up to 30 items with its texts already read, overrides and settings. Half have judgments."""
    pick = _Drawing(draw)
    numbers = pick.some(range(1, 40), range(2, 31))
    files = pick.some(_FILES, range(3, len(_FILES) + 1))
    density = pick.one((5, 15, 30))
    items = tuple(_item(pick, numbers, index, files, density) for index in range(len(numbers)))
    backlog = Backlog(REPO, items, elsewhere=_ELSEWHERE, viewer="maintainer", synced_at=NOW)
    if pick.chance(50):
        backlog = replace(backlog, judgments=_judgments(pick, items))

    claimed = pick.some(numbers, range(5)) if pick.chance(40) else []
    told = Overrides(
        marks=tuple(Override(n, pick.one(("pin", "defer", "defer")), NOW) for n in pick.some(numbers, range(5))),
        claims=tuple(Claim(tuple(own), NOW, pick.chance(30)) for own in (claimed[:2], claimed[2:]) if own),
        added=tuple((n, Ref(pick.one(numbers))) for n in pick.some(numbers, (0, 1))),
        lifted=tuple((item.number, blocker) for item in items for blocker in item.blocked_by if pick.chance(10)),
    )
    order = list(draw(st.permutations(_KEYS)) if pick.chance(30) else _KEYS)
    order.insert(pick.one(range(3)), "hint")
    settings = {"maxPackageSize": pick.one((4, 4, 4, 2, 7)), "inheritImportance": not pick.chance(20), "order": order}
    return backlog, told, settings


any_plan = planner_inputs().map(lambda inputs: plan_backlog(*inputs[:2], Options.from_settings(inputs[2])))


def _item(pick, numbers, index, files, density):
    def targets(percent):
        """Mostly earlier items, so that cycles are the exception; 99 is closed."""
        if not pick.chance(percent):
            return []
        return pick.some(numbers[:index] if index and not pick.chance(15) else [*numbers, 99], (1, 2))

    def statements():
        named = targets(density)
        kind = named and pick.one(("waits", "waits", "waits", "blocks", "lifts", "releases", "lifts-all"))
        return tuple(Statement(kind, None if kind == "lifts-all" else Ref(n)) for n in named)

    def author():
        return STRANGER if pick.chance(20) else MEMBER

    number = numbers[index]
    comments = [
        Comment(id=10 * number + i, author=author(), created_at=days_ago(9 - i), reading=Reading(statements()))
        for i in range(pick.one(range(3)))
    ]
    common = {"author": author(), "comments": comments, "updated_at": days_ago(pick.one((0, 0, 30, 120)))}
    if pick.chance(7):
        return pull_request(number, reading=Reading(statements(), closes=tuple(targets(80))), **common)
    own = tuple(pick.some(files, (0, 1, 1, 1, 2, 3)))
    values = Block(("shop",), pick.one("SSSMML"), files=own, depends_on=tuple(targets(density)))
    return issue(
        number,
        reading=Reading(statements(), None if pick.chance(20) else values, files=own),
        blocked_by=targets(density) + ([str(pick.one(list(_ELSEWHERE)))] if pick.chance(6) else []),
        parent=pick.one(numbers[:index]) if index and pick.chance(density) else None,
        labels=pick.some(_LABELS, (0, 0, 0, 1, 1, 2)),
        due=pick.one(("2026-04-01", "2026-05-01")) if pick.chance(20) else None,
        votes=pick.one((0, 0, 1, 5)),
        assignees=(pick.one(("maintainer", "teammate")),) if pick.chance(6) else (),
        blockers_unread=pick.chance(2),
        **common,
    )


def _judgments(pick, items):
    """About any item and any pair, so also those that no sync would ask about."""
    found = []

    def judge(question, issues, most=1, choice=None):
        answer = Answer(most * pick.draw(_PERCENTS) / 99, choice)
        found.append(Judgment(question, issues, meaning(question, answer), answer))

    numbers = sorted(item.number for item in items)
    for item in items:
        number, later = item.number, [other for other in numbers if other > item.number]
        for question in pick.some(("size", "importance", "actionable"), (0, 2, 2, 3)):
            judge(question, (number,), 1 if question == "actionable" else 2)
        for other in pick.some(later, range(5)):
            judge("merge", (number, other))
        for other in pick.some(later, range(5)):
            judge("direction", (number, other), choice=pick.one(("none", "a-first", "b-first")))
        named = {said.ref.number for post in (item, *item.comments) for said in post.reading.statements if said.ref}
        for other in sorted({*named, *pick.some(numbers, range(3))}):
            if pick.chance(60):
                judge(f"still_blocked_{other}", (number,))
    return tuple(found)
