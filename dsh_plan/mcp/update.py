"""`issue_plan_update`."""

from __future__ import annotations

from dsh_plan.errors import ArgumentError
from dsh_plan.mcp.arguments import about, shown
from dsh_plan.mcp.rows import NOTICE, Rows, one_line, short_id
from dsh_plan.mcp.tool import ISSUE, Target, Tool, turn_to_plan
from dsh_plan.model import Json
from dsh_plan.plan.diff import Move
from dsh_plan.text.names import iso_date
from dsh_plan.text.wording import listed, quoted
from dsh_plan.workspace.changing import Outcome
from dsh_plan.workspace.repo import Workspace

# By action: the arguments that it needs, and those that it may have.
_ACTIONS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "start": ((), ("issue", "worktree", "noBranch", "stack")),
    "done": ((), ("issue", "only")),
    "stop": ((), ("issue",)),
    "pin": (("issue",), ()),
    "defer": (("issue",), ("until",)),
    "clear": (("issue",), ()),
    "depend": (("issue", "dependsOn"), ()),
    "undepend": (("issue", "dependsOn"), ()),
}
_ROWS = Rows()


def _update(target: Target, arguments: Json) -> Json:
    action, issue = arguments["action"], arguments.get("issue")
    _check_fit(action, arguments)
    with target.open() as workspace:
        subject = f"action {quoted(action)} with {f'issue {shown(issue)}' if issue else 'no issue'}"
        if action == "start":
            with about(subject):
                return _start(workspace, arguments)
        if not workspace.has_issues():
            workspace.sync()
        if blockers := arguments.get("dependsOn"):
            subject += f" and dependsOn {shown(blockers)}"
        with about(subject), turn_to_plan(workspace):
            outcome = _change(workspace, action, arguments)
        return {
            "notice": NOTICE,
            "message": one_line(outcome.message, 400),
            "next": outcome.next and short_id(outcome.next),
            **_ROWS.some_of("moves", outcome.moves, _move),
            **_ROWS.warnings([*workspace.notices, *outcome.warnings]),
        }


def _check_fit(action: str, arguments: Json) -> None:
    needed, allowed = _ACTIONS[action]
    faults = [f"{name} is missing; action {quoted(action)} needs it." for name in needed if not arguments.get(name)]
    for name, value in arguments.items():
        takers = [quoted(other) for other, (needs, takes) in _ACTIONS.items() if name in needs + takes]
        if value and takers and name not in needed + allowed:
            faults.append(f"{name} goes only with action {listed(takers, 'or')}; leave it out.")
    if arguments.get("worktree") and arguments.get("noBranch"):
        faults.append("worktree needs a branch; give worktree or noBranch, not both.")
    if faults:
        raise ArgumentError("\n".join(faults))
    if until := arguments.get("until"):
        with about("until"):
            iso_date(until)


def _start(workspace: Workspace, arguments: Json) -> Json:
    worktree, branch = arguments.get("worktree", False), not arguments.get("noBranch")
    started = workspace.start(
        arguments.get("issue"), worktree=worktree, branch=branch, stack=arguments.get("stack", False)
    )
    return {
        "notice": NOTICE,
        "package": _ROWS.whole_package(started.package),
        "branch": started.branch,
        "base": started.base,
        "worktree": started.worktree,
        "stackedOn": started.stacked_on,
        "assignCommand": started.assign_command,
        "brief": started.brief,
        **_ROWS.warnings([*workspace.notices, *started.warnings]),
    }


def _change(workspace: Workspace, action: str, arguments: Json) -> Outcome:
    if action == "done":
        return workspace.done(arguments.get("issue"), only=arguments.get("only", ()))
    if action == "stop":
        return workspace.stop(arguments.get("issue"))
    if action in ("depend", "undepend"):
        return workspace.depend(arguments["issue"], *arguments["dependsOn"], remove=action == "undepend")
    if action == "defer":
        return workspace.defer(arguments["issue"], until=arguments.get("until") or None)
    return workspace.pin(arguments["issue"]) if action == "pin" else workspace.clear(arguments["issue"])


def _move(move: Move) -> Json:
    before, after = (
        one.to_json() | {"package": one.package and short_id(one.package)} for one in (move.before, move.after)
    )
    return {"issue": move.issue, "before": before, "after": after}


TOOL = Tool(
    name="issue_plan_update",
    title="Change the plan",
    description=(
        "Change the plan on this machine; GitHub is never written to. start needs the user's approval: it claims a "
        "package, switches the clone to the package's branch and gives the brief. done marks a package finished, and "
        "stop gives it back. pin puts an issue first, defer puts it last, and clear undoes either. depend makes it "
        "wait for the issues in dependsOn, and undepend lifts that."
    ),
    arguments={
        "action": {"type": "string", "enum": list(_ACTIONS), "description": "what to do"},
        "issue": ISSUE
        | {
            "description": (
                "an issue's number or URL. start, done and stop also take a package's id, such as wp-12-7. Without "
                "it, start picks a ready package, and done and stop take that of the current branch."
            )
        },
        "dependsOn": {"type": "array", "items": ISSUE, "description": "for depend and undepend: the blockers"},
        "worktree": {"type": "boolean", "description": "for start: put the branch in a new worktree, to work in"},
        "noBranch": {"type": "boolean", "description": "for start: leave git alone"},
        "stack": {"type": "boolean", "description": "for start: build on the branch of a blocker that is marked done"},
        "only": {"type": "array", "items": ISSUE, "description": "for done: the finished issues, if not all are"},
        "until": {"type": "string", "description": "for defer: the day on which it comes back, as YYYY-MM-DD"},
    },
    required=("action",),
    read_only=False,
    asks_github=True,
    run=_update,
)
