"""The answer to `next`: a few rows of the stored plan, and what the indexes know of them."""

from __future__ import annotations

from dataclasses import replace

from dsh_plan.plan.next import Narrowing, Next
from dsh_plan.plan.records import STATUSES
from dsh_plan.store import plans
from dsh_plan.workspace.brief import related_issues
from dsh_plan.workspace.claims import unless_committed_to
from dsh_plan.workspace.companions import companion_of
from dsh_plan.workspace.context import Context
from dsh_plan.workspace.repeats import FIRST, duplicate_warnings
from dsh_plan.workspace.stored_plan import plan_rows


def answer_next(context: Context, narrowing: Narrowing) -> Next:
    with plan_rows(context) as database:
        answer = plans.read_next(database, narrowing)
        goes_with = companion_of(context, database, answer.package) if answer.package else None
        rows, tags = plans.StoredRows(database), narrowing.tags()
        first = [package for status in STATUSES for package in rows.packages(status, tags, FIRST)]
    related = related_issues(context, answer.package.issues if answer.package else ())
    warnings = unless_committed_to(answer.warnings, answer.in_progress, answer.synced_until)
    warnings = (*duplicate_warnings(context, first), *warnings)
    return replace(answer, related=related, goes_with=goes_with, warnings=warnings)
