"""Backlogs in memory: builders for small ones, a generator of random ones, and short views of their plans."""

import random
from dataclasses import replace
from datetime import datetime, timedelta

from dsh_plan.backlog import Author, Backlog, Claim, Comment, Issue, Override, Overrides, Reading, Statement
from dsh_plan.evidence.reading import read_issue
from dsh_plan.model import Block, Ref, Repo
from dsh_plan.plan.options import Options
from dsh_plan.planner.build import plan_backlog
from dsh_plan.text.references import RepoNames

REPO = Repo("octo", "shop")
NOW = "2026-03-01T12:00:00Z"
MEMBER = Author("maintainer", "MEMBER")
STRANGER = Author("visitor", "NONE")
BOT = Author("helper[bot]", "MEMBER", bot=True)


def days_ago(days):
    return (datetime.fromisoformat(NOW[:-1]) - timedelta(days=days)).isoformat() + "Z"


def ref(value):
    """From 7 or "octo/lib#7"."""
    return Ref(value) if isinstance(value, int) else Ref.parse(value)


def block(size="S", files=(), depends_on=()):
    lines = ["<!-- dsh-plan", "v: 1", "areas: [shop]", f"size: {size}"]
    lines += [f"{key}: {list(values)}" for key, values in (("files", files), ("dependsOn", depends_on)) if values]
    return "\n".join([*lines, "-->", ""])


def comment(body, author=MEMBER, at=NOW, id=0):
    return Comment(body, id=id, author=author, created_at=at)


def issue(number, body="", *, title="", blocked_by=(), sub_issues=(), labels=(), comments=(), **fields):
    """A member's issue, updated just now. A comment may be given as its text."""
    posts = (comment(post) if isinstance(post, str) else post for post in comments)
    defaults = {"author": MEMBER, "created_at": days_ago(200), "updated_at": NOW, "comment_count": len(comments)}
    return Issue(
        number,
        title,
        body,
        blocked_by=tuple(map(ref, blocked_by)),
        sub_issues=tuple(map(ref, sub_issues)),
        labels=tuple(labels),
        comments=tuple(replace(post, id=post.id or index) for index, post in enumerate(posts, 1)),
        **defaults | fields,
    )


def touching(number, *files, size="S", **fields):
    return issue(number, block(size, files), **fields)


def pull_request(number, body="", **fields):
    return issue(number, body, is_pull_request=True, **fields)


def overrides(*, pin=(), defer=(), started=(), done=(), added=(), lifted=()):
    return Overrides(
        marks=(*(Override(n, "pin", NOW) for n in pin), *(Override(n, "defer", NOW) for n in defer)),
        claims=(*(Claim(tuple(own), NOW) for own in started), *(Claim(tuple(own), NOW, True) for own in done)),
        added=tuple((number, ref(blocker)) for number, blocker in added),
        lifted=tuple((number, ref(blocker)) for number, blocker in lifted),
    )


def backlog(*issues, elsewhere=None, **fields):
    return Backlog(
        REPO,
        tuple(read_issue(one, RepoNames((REPO.slug,))) for one in issues),
        elsewhere={ref(name): state for name, state in (elsewhere or {}).items()},
        **{"synced_at": NOW} | fields,
    )


def plan_of(*issues, told=None, settings=None, **fields):
    """`told` are the overrides; `fields` go to the backlog."""
    return plan_backlog(backlog(*issues, **fields), told or Overrides(), Options.from_settings(settings or {}))


def order(plan):
    return [list(package.issues) for package in plan.packages]


def merged(plan):
    return sorted(issues for issues in order(plan) if len(issues) > 1)


def package_of(plan, number):
    return next(package for package in plan.packages if number in package.issues)


def statuses(plan):
    return {number: package.status for package in plan.packages for number in package.issues}


def reasons(plan, number):
    return {reason.kind: reason.facts for reason in package_of(plan, number).rationale}


def blockers(plan, number):
    """The source of each blocker, by 7 or "octo/lib#7"."""
    return {str(b.ref) if b.ref.repo else b.ref.number: b.source for b in plan.issues[number].blocked_by}


def needs_human(plan):
    return {row.issue: row.reason for row in plan.needs_human}


def warnings(plan):
    return [(warning.kind, warning.issue) for warning in plan.warnings]


_ELSEWHERE = {Ref(1, "octo/lib"): "open", Ref(2, "octo/lib"): "closed", Ref(3, "octo/vault"): "unreadable"}
_FILES = (
    *(f"{folder}/{name}" for folder in ("cart", "pay", "mail", "web/ui") for name in ("a.py", "b.py", "c.ts")),
    *("cart", "pay/*.py", "web/**", "mail/{a,b}.py", "README.md"),
)
_LABELS = ("P0", "P1", "P3", "P3", "bug", "bug", "size: S", "wontfix", "epic", "blocked")


def random_case(seed):
    """A backlog of up to 30 items with its texts already read, overrides and settings."""
    rng = random.Random(seed)
    numbers = rng.sample(range(1, 40), rng.randint(4, 30))
    files = rng.sample(_FILES, rng.randint(3, len(_FILES)))
    density = rng.choice((0.05, 0.15, 0.3))
    items = [_random_item(rng, numbers, index, files, density) for index in range(len(numbers))]

    def some(most):
        return rng.sample(numbers, rng.randint(0, most))

    claimed = some(4) if rng.random() < 0.4 else []
    stated = [(item.number, blocker) for item in items for blocker in item.blocked_by]
    told = Overrides(
        marks=tuple(Override(n, rng.choice(("pin", "defer", "defer")), NOW) for n in some(4)),
        claims=tuple(Claim(tuple(own), NOW, rng.random() < 0.3) for own in (claimed[:2], claimed[2:]) if own),
        added=tuple((n, Ref(rng.choice(numbers))) for n in some(1)),
        lifted=tuple(edge for edge in stated if rng.random() < 0.1),
    )
    keys = ["importance", "unblocks", "size", "due", "bug", "votes", "activity"]
    settings = {
        "maxPackageSize": rng.choice((2, 4, 4, 4, 7)),
        "inheritImportance": rng.random() < 0.8,
        "order": rng.sample(keys, len(keys)) if rng.random() < 0.3 else keys,
    }
    return Backlog(REPO, tuple(items), elsewhere=_ELSEWHERE, viewer="maintainer", synced_at=NOW), told, settings


def _random_item(rng, numbers, index, files, density):
    def maybe(chance, value, otherwise=None):
        return value if rng.random() < chance else otherwise

    def targets(chance):
        """Mostly earlier items, so that cycles are the exception; 99 is closed."""
        pool = numbers[:index] if index and rng.random() < 0.85 else [*numbers, 99]
        return maybe(chance, rng.sample(pool, min(len(pool), rng.randint(1, 2))), [])

    def statements():
        kind = rng.choice(("waits", "waits", "waits", "blocks", "lifts", "releases", "lifts-all"))
        return tuple(Statement(kind, None if kind == "lifts-all" else Ref(n)) for n in targets(density))

    def author():
        return maybe(0.2, STRANGER, MEMBER)

    number = numbers[index]
    comments = [
        Comment(id=10 * number + i, author=author(), created_at=days_ago(9 - i), reading=Reading(statements()))
        for i in range(rng.randint(0, 2))
    ]
    common = {"author": author(), "comments": comments, "updated_at": days_ago(rng.choice((0, 0, 30, 120)))}
    if rng.random() < 0.07:
        return pull_request(number, reading=Reading(statements(), closes=tuple(targets(0.8))), **common)
    own = tuple(rng.sample(files, rng.choice((0, 1, 1, 1, 2, 3))))
    values = Block(("shop",), rng.choice("SSSMML"), files=own, depends_on=tuple(targets(density)))
    return issue(
        number,
        reading=Reading(statements(), maybe(0.8, values), files=own),
        blocked_by=[*targets(density), *maybe(0.06, [str(rng.choice(list(_ELSEWHERE)))], [])],
        parent=maybe(density, rng.choice(numbers[:index]) if index else None),
        labels=rng.sample(_LABELS, rng.choice((0, 0, 0, 1, 1, 2))),
        due=maybe(0.2, rng.choice(("2026-04-01", "2026-05-01"))),
        votes=rng.choice((0, 0, 1, 5)),
        assignees=maybe(0.06, (rng.choice(("maintainer", "teammate")),), ()),
        blockers_unread=rng.random() < 0.02,
        **common,
    )
