"""The plan of one repo's store: read if it is current, and otherwise made and stored again."""

from __future__ import annotations

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from dsh_plan.backlog import Backlog, Overrides
from dsh_plan.errors import Action, StoreError
from dsh_plan.plan.records import Plan, PlanWarning
from dsh_plan.planner import PLANNER_VERSION
from dsh_plan.store import plans
from dsh_plan.store.backlog import read_backlog
from dsh_plan.store.codec import load_judgments
from dsh_plan.store.database import Database, StoreDamaged, decoding
from dsh_plan.store.overrides import restore_overrides
from dsh_plan.store.state import stamp_of
from dsh_plan.store.tiers import too_large
from dsh_plan.sync.rereading import reader_stamp, reread_if_outdated
from dsh_plan.workspace.context import Context

_JUDGED = "judged"
_MORE_TO_ASK = "The decision model has not been asked about everything yet. Each sync goes on from the top of the plan."


@contextmanager
def collector_paused() -> Iterator[None]:
    """For code that makes many objects and no cycles, which the collector would go through again and again."""
    # Only the thread that stopped it starts it again, so it ends as it was found however threads overlap.
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@contextmanager
def plan_rows(context: Context) -> Iterator[Database]:
    """A transaction in which the stored plan is current, for those who need only a few of its rows."""
    stamp = current_stamp(context)
    with collector_paused():
        with context.database.reading():
            if plans.plan_stamp(context.database) == stamp:
                yield context.database
                return
        with _storing(context, plan_with(context)):
            yield context.database


@collector_paused()
def current_plan(context: Context) -> Plan:
    """The whole plan. One that has to be made anew is given even if it cannot be stored."""
    stamp = current_stamp(context)
    with context.database.reading():
        if plans.plan_stamp(context.database) == stamp:
            return plans.read_plan(context.database)
    plan = plan_with(context)
    try:
        with _storing(context, plan):
            pass
    except StoreDamaged:
        raise
    except StoreError as error:
        context.warn("unstored-plan", f"The plan could not be stored. Nothing is lost. {error}")
    return plan


def plan_with(context: Context, overrides: Overrides | None = None) -> Plan:
    """The plan that the stored overrides give, or that these would. An operation makes it only once."""
    if not context.last_plan or context.last_plan[0] != (overrides or context.state.overrides):
        plan = make_plan(context, overrides)
        context.last_plan = overrides or context.state.overrides, plan
    return context.last_plan[1]


@collector_paused()
def make_plan(
    context: Context, overrides: Overrides | None = None, change: Callable[[Backlog], Backlog] = lambda same: same
) -> Plan:
    from dsh_plan.planner.build import plan_backlog

    backlog = load_backlog(context)
    if context.refs:
        from dsh_plan.workspace.team import claimed_by_others

        backlog = replace(backlog, pushed=claimed_by_others(context, {issue.number for issue in backlog.issues}))
    state, judging = context.state, context.state.judging if context.endpoint else {}
    plan = plan_backlog(change(backlog), overrides or state.overrides, context.options)
    failed = [PlanWarning("judge-failed", judging["failure"])] if judging.get("failure") else []
    note = _MORE_TO_ASK if judging.get("more") and not failed else context.why_no_model
    return replace(
        plan,
        synced_until=state.sync.synced_until_iso,
        warnings=(*failed, *plan.warnings),
        notes=(*plan.notes, note) if note else plan.notes,
    )


def load_backlog(context: Context) -> Backlog:
    """The issues that belong to the context's state."""
    database = context.database
    reread_if_outdated(database, context.repo, context.state.sync)
    while True:
        require_issues(context)
        state = context.state
        with database.reading():
            if database.revision == state.revision:
                backlog = read_backlog(database, context.repo, state.sync)
                backlog = replace(backlog, too_large=too_large(database, state.overrides))
                return _with_judgments(context, backlog) if context.endpoint else backlog
        context.forget()


@decoding()
def _with_judgments(context: Context, backlog: Backlog) -> Backlog:
    """Matching the cached answers to the issues means reading every thread, so the result is kept."""
    database, state = context.database, context.state
    stamp, kept = stamp_of(state.revision, state.sync, *_rules(context)), database.get(_JUDGED, {})
    if kept.get("stamp") == stamp:
        backlog = replace(backlog, judgments=load_judgments(kept["judgments"]))
    elif context.endpoint:
        from dsh_plan.decision.cache import AnswerCache

        backlog = AnswerCache(database, backlog, state.sync.names, context.options, context.endpoint).judged()
        context.derived[_JUDGED] = {"stamp": stamp, "judgments": backlog.judgments}
    return backlog


def require_issues(context: Context) -> None:
    if not context.state.sync.has_issues:
        remedy = ("Run ", Action("sync"), " once, with a network.")
        raise StoreError(f"No issues of {context.repo} are stored yet.", remedy)


@contextmanager
def _storing(context: Context, plan: Plan) -> Iterator[None]:
    """The transaction that stores a plan, which was made with no lock held."""
    database, stamp = context.database, current_stamp(context)
    # These decide where an issue stands, and nothing about the issue itself.
    issues_stamp = _stamp(context, replace(context.state.overrides, marks=(), claims=(), groups=(), apart=()))
    with database.reading():
        stored = plans.plan_stamp(database, of_issues=True)
    rows = plans.plan_rows(plan, same_issues=stored == issues_stamp)
    with database.writing(derived=True):
        if not context.state.copy_agrees:
            restore_overrides(database)
        if plans.plan_stamp(database) != stamp:
            if stored == issues_stamp != plans.plan_stamp(database, of_issues=True):
                rows = plans.plan_rows(plan)
            plans.write_plan(database, plan, rows, stamp, issues_stamp)
        while context.derived:
            database.set(*context.derived.popitem())
        yield


def current_stamp(context: Context) -> str:
    """All that a plan is made from."""
    return _stamp(context, context.state.serial)


def _stamp(context: Context, told: Overrides | int) -> str:
    state = context.state
    more = told, state.judging, context.why_no_model, context.refs
    return stamp_of(state.revision, state.sync, *_rules(context), *more)


def _rules(context: Context) -> tuple[object, ...]:
    model = context.endpoint and (context.endpoint.provider, context.endpoint.model)
    return PLANNER_VERSION, reader_stamp(context.state.sync), context.options, model
