"""Backlogs in memory: builders for small ones, and short views of their plans."""

from dataclasses import replace
from datetime import datetime, timedelta

from dsh_plan.backlog import Author, Backlog, Claim, Comment, Issue, Override, Overrides
from dsh_plan.evidence.reading import read_issue
from dsh_plan.model import Ref, Repo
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
