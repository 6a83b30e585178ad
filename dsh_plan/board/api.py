"""The routes under /api: each takes a request's values and gives JSON. They block, and know nothing of HTTP."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from dsh_plan.board import notify_settings
from dsh_plan.board.graph import graph
from dsh_plan.board.grooming import Groomer
from dsh_plan.board.service import Service
from dsh_plan.board.snapshot import COLUMNS
from dsh_plan.board.views import detail, texts
from dsh_plan.errors import ArgumentError
from dsh_plan.model import Json
from dsh_plan.notify.sending import obstacle
from dsh_plan.text.names import package_numbers
from dsh_plan.text.wording import listed, quoted

Handler = Callable[[Service, Json], Json]

_ACTIONS = ("pin", "defer", "clear")
_PLACES = ("branch", "worktree", "here")
_INDEX_SECONDS = 5


def _view(service: Service, query: Json) -> Json:
    limits = {name: _number(query, name) for name in COLUMNS if name in query}
    return service.view(query.get("q", ""), limits, replan="cached" not in query)


def _seen(service: Service, body: Json) -> Json:
    service.mark_seen()
    return {"message": "Marked the changes as seen."}


def _override(service: Service, body: Json) -> Json:
    _only(body, "issue", "action")
    given = body.get("issue")
    issues: list[Any] = given if isinstance(given, list) and given else [given]
    if any(type(issue) is not int for issue in issues):
        raise ArgumentError('"issue" must be the number of an issue, or a list of them.')
    action = _one_of(body, "action", _ACTIONS)
    return service.steer(issues, lambda own: {"pin": own.pin, "defer": own.defer, "clear": own.clear}[action](*issues))


def _undo(service: Service, body: Json) -> Json:
    return service.undo(_number({"step": str(body.get("step"))}, "step"))


def _start(service: Service, body: Json) -> Json:
    package = _package(body, "where", "force", "stack")
    body = {"where": "branch" if service.source.in_clone else "here", "force": False, "stack": False} | body
    where, offline = _one_of(body, "where", _PLACES), service.source.offline
    if wrong := [key for key in ("force", "stack") if not isinstance(body[key], bool)]:
        raise ArgumentError(f'"{wrong[0]}" must be true or false.')
    force, stack = body["force"], body["stack"]
    branch, worktree = where != "here", where == "worktree"
    if branch and service.source.demo:
        raise ArgumentError("The demo has no clone to make a branch in.", 'Leave "where" out.')
    started = service.change_slowly(
        lambda own: own.start(package, branch=branch, worktree=worktree, force=force, stack=stack, offline=offline)
    )
    return started.to_json()


def _done(service: Service, body: Json) -> Json:
    package = _package(body)
    return service.steer(package_numbers(package) or (), lambda workspace: workspace.done(package))


def _stop(service: Service, body: Json) -> Json:
    package = _package(body)
    return service.steer(package_numbers(package) or (), lambda workspace: workspace.stop(package))


def _why(service: Service, query: Json) -> Json:
    return detail(service.snapshot(), _number(query, "issue"), service.source.offline)


def _texts(service: Service, query: Json) -> Json:
    return texts(service.show(_number(query, "issue"), _INDEX_SECONDS), links=not service.source.demo)


def _brief(service: Service, query: Json) -> Json:
    shown = service.show(_number(query, "issue"), math.inf)
    return {"id": shown.package and shown.package.id, "brief": shown.brief}


def _findings(service: Service, query: Json) -> Json:
    return service.groom(lambda groomer, workspace: groomer.view(workspace, _number(query, "most")))


def _rule(service: Service, body: Json) -> Json:
    issue, accepted = body.get("issue"), body.get("accepted")
    if type(issue) is not int or not isinstance(accepted, bool | None):
        raise ArgumentError('"issue" must be a number, and "accepted" true, false or null.')
    return service.groom(lambda groomer, workspace: groomer.rule(workspace, issue, body.get("evidence"), accepted))


def _form(service: Service, query: Json) -> Json:
    return notify_settings.form(service.source.settings_file) | {
        "obstacle": None if service.source.demo else obstacle()
    }


ROUTES: dict[str, dict[str, Handler]] = {
    "plan": {"GET": lambda service, query: service.whole_plan()},
    "sync": {"POST": lambda service, body: service.sync()},
    "override": {"POST": _override},
    "next": {"POST": _start},
    "done": {"POST": _done},
    "stop": {"POST": _stop},
    "settings": {
        "GET": lambda service, query: notify_settings.read(service.source.settings_file),
        "PUT": lambda service, body: notify_settings.save(service.source.settings_file, body),
    },
    # The page's own.
    "view": {"GET": _view},
    "status": {"GET": lambda service, query: service.status()},
    "why": {"GET": _why},
    "texts": {"GET": _texts},
    "brief": {"GET": _brief},
    "groom": {"GET": _findings, "POST": _rule},
    "groom/script": {"GET": lambda service, query: service.groom(Groomer.script)},
    "undo": {"POST": _undo},
    "graph": {
        "GET": lambda service, query: graph(service.snapshot(), _number(query, "issue") if "issue" in query else None)
    },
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


def _number(query: Json, key: str) -> int:
    text = query.get(key, "")
    if not (text.isdecimal() and len(text) < 16):
        raise ArgumentError(f'"{key}" must be a whole number.')
    return int(text)
