"""The routes under /api: each takes a request's values and gives JSON. They block, and know nothing of HTTP."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from dsh_plan.board import notify_settings
from dsh_plan.board.graph import graph
from dsh_plan.board.service import Service
from dsh_plan.board.snapshot import COLUMNS
from dsh_plan.board.views import detail
from dsh_plan.errors import ArgumentError
from dsh_plan.model import Json
from dsh_plan.notify.sending import obstacle
from dsh_plan.text.wording import listed, quoted

Handler = Callable[[Service, Json], Json]

_ACTIONS = ("pin", "defer", "clear")
_PLACES = ("branch", "worktree", "here")


def _view(desk: Service, query: Json) -> Json:
    limits = {name: _number(query, name) for name in COLUMNS if name in query}
    return desk.view(query.get("q", ""), limits, replan="cached" not in query)


def _seen(desk: Service, body: Json) -> Json:
    desk.mark_seen()
    return {"message": "Marked the changes as seen."}


def _override(desk: Service, body: Json) -> Json:
    _only(body, "issue", "action")
    given = body.get("issue")
    issues = given if isinstance(given, list) and given else [given]
    if any(type(issue) is not int for issue in issues):
        raise ArgumentError('"issue" must be the number of an issue, or a list of them.')
    action = _one_of(body, "action", _ACTIONS)
    outcome = desk.change(lambda own: {"pin": own.pin, "defer": own.defer, "clear": own.clear}[action](*issues))
    return outcome.to_json()


def _start(desk: Service, body: Json) -> Json:
    package = _package(body, "where", "force")
    body = {"where": "branch" if desk.source.in_clone else "here", "force": False} | body
    where, force, offline = _one_of(body, "where", _PLACES), body["force"], desk.source.offline
    if not isinstance(force, bool):
        raise ArgumentError('"force" must be true or false.')
    branch, worktree = where != "here", where == "worktree"
    if branch and desk.source.demo:
        raise ArgumentError("The demo has no clone to make a branch in.", 'Leave "where" out.')
    started = desk.change(
        lambda own: own.start(package, branch=branch, worktree=worktree, force=force, offline=offline)
    )
    return started.to_json()


def _done(desk: Service, body: Json) -> Json:
    package = _package(body)
    return desk.change(lambda workspace: workspace.done(package)).to_json()


def _stop(desk: Service, body: Json) -> Json:
    package = _package(body)
    return desk.change(lambda workspace: workspace.stop(package)).to_json()


def _form(desk: Service, query: Json) -> Json:
    return notify_settings.form(desk.source.settings_file) | {"obstacle": None if desk.source.demo else obstacle()}


ROUTES: dict[str, dict[str, Handler]] = {
    "plan": {"GET": lambda desk, query: desk.whole_plan()},
    "sync": {"POST": lambda desk, body: desk.sync()},
    "override": {"POST": _override},
    "next": {"POST": _start},
    "done": {"POST": _done},
    "stop": {"POST": _stop},
    "settings": {
        "GET": lambda desk, query: notify_settings.read(desk.source.settings_file),
        "PUT": lambda desk, body: notify_settings.save(desk.source.settings_file, body),
    },
    # The page's own.
    "view": {"GET": _view},
    "status": {"GET": lambda desk, query: desk.status()},
    "why": {"GET": lambda desk, query: detail(desk.snapshot(), _number(query, "issue"))},
    "graph": {"GET": lambda desk, query: graph(desk.snapshot(), _number(query, "issue") if "issue" in query else None)},
    "seen": {"POST": _seen},
    "settings/form": {"GET": _form},
}


def _only(body: Json, *keys: str) -> None:
    if unknown := [key for key in body if key not in keys]:
        raise ArgumentError(f"{quoted(unknown[0])} is not known here.", f"The keys are {listed(keys)}.")


def _package(body: Json, *others: str) -> str:
    _only(body, "id", *others)
    if not isinstance(name := body.get("id"), str):
        raise ArgumentError('"id" must be the id of a package, such as "wp-12-7".')
    return name


def _one_of(body: Json, key: str, choices: tuple[str, ...]) -> str:
    if body.get(key) not in choices:
        raise ArgumentError(f'"{key}" must be {listed([quoted(choice) for choice in choices], "or")}.')
    return str(body[key])


def _number(query: Mapping[str, Any], key: str) -> int:
    text = query.get(key, "")
    if not (text.isdecimal() and len(text) < 16):
        raise ArgumentError(f'"{key}" must be a whole number.')
    return int(text)
