"""The routes under /api: each takes a request's values and gives JSON. They block, and know nothing of HTTP."""

from __future__ import annotations

from collections.abc import Callable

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


def _view(service: Service, query: Json) -> Json:
    limits = {name: _number(query, name) for name in COLUMNS if name in query}
    return service.view(query.get("q", ""), limits, replan="cached" not in query)


def _seen(service: Service, body: Json) -> Json:
    service.mark_seen()
    return {"message": "Marked the changes as seen."}


def _override(service: Service, body: Json) -> Json:
    _only(body, "issue", "action")
    given = body.get("issue")
    issues = given if isinstance(given, list) and given else [given]
    if any(type(issue) is not int for issue in issues):
        raise ArgumentError('"issue" must be the number of an issue, or a list of them.')
    action = _one_of(body, "action", _ACTIONS)
    outcome = service.change(lambda own: {"pin": own.pin, "defer": own.defer, "clear": own.clear}[action](*issues))
    return outcome.to_json()


def _start(service: Service, body: Json) -> Json:
    package = _package(body, "where", "force")
    body = {"where": "branch" if service.source.in_clone else "here", "force": False} | body
    where, force, offline = _one_of(body, "where", _PLACES), body["force"], service.source.offline
    if not isinstance(force, bool):
        raise ArgumentError('"force" must be true or false.')
    branch, worktree = where != "here", where == "worktree"
    if branch and service.source.demo:
        raise ArgumentError("The demo has no clone to make a branch in.", 'Leave "where" out.')
    started = service.change(
        lambda own: own.start(package, branch=branch, worktree=worktree, force=force, offline=offline)
    )
    return started.to_json()


def _done(service: Service, body: Json) -> Json:
    package = _package(body)
    return service.change(lambda workspace: workspace.done(package)).to_json()


def _stop(service: Service, body: Json) -> Json:
    package = _package(body)
    return service.change(lambda workspace: workspace.stop(package)).to_json()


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
    "why": {"GET": lambda service, query: detail(service.snapshot(), _number(query, "issue"))},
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
