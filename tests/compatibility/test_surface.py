"""What programs rely on, listed in `surface.txt`. A line is added with each feature, and none is ever taken out."""

import dataclasses
import inspect
import re
from pathlib import Path

import click

import dsh_plan
from dsh_plan.board.api import ROUTES
from dsh_plan.cli.app import app
from dsh_plan.mcp.calls import TOOLS
from dsh_plan.schemas import schema
from tests.support.backlogs import block

LISTED = Path(__file__).with_name("surface.txt")
# Run in this order, each with --json.
COMMANDS = [
    "sync",
    "pin 5",
    "defer 6 --until 2040-01-01",
    "plan",
    "plan --with-drafts",
    "next",
    "ready",
    "why 3",
    "why 7",
    "graph",
    "start 1",
    "done",
    "lint issues",
    "draft --title Coupon --area shop --size S",
    "areas",
    "similar Coupon",
    "suggest 3",
    "publish issues",
    "triage 3 --offline",
    "calibrate triage",
    "calibrate judgments",
    "batch plan needs.md",
    "batch status plans",
    "config list",
    "doctor",
]


def library():
    def signature(name, function):
        parameters = inspect.signature(function).parameters.values()
        for at, one in enumerate(one for one in parameters if one.name not in ("self", "cls")):
            place = "by keyword" if one.kind == one.KEYWORD_ONLY else f"at {at}"
            yield f"python {name}({one.name}) {place}{'' if one.default is one.empty else ', optional'}"

    for name in dsh_plan.__all__:
        value = getattr(dsh_plan, name)
        yield f"python {name}"
        if not (inspect.isclass(value) and issubclass(value, Exception)):
            yield from signature(name, value)
        members = vars(value) if inspect.isclass(value) else {}
        fields = {field.name for field in dataclasses.fields(value)} if dataclasses.is_dataclass(value) else set()
        for member in (member for member in members if not member.startswith("_") and member not in fields):
            yield f"python {name}.{member}"
            yield from signature(f"{name}.{member}", method) if callable(method := getattr(value, member)) else ()


def commands(command=app, words="dsh-plan"):
    yield words
    for one in command.params:
        names = one.opts if isinstance(one, click.Option) else [one.name.upper()]
        choices = [f" {choice}" for choice in getattr(one.type, "choices", ())] or [""]
        yield from (f"{words} {name}{choice}" for name in names for choice in choices)
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(context, name), f"{words} {name}")


def keys(value, path):
    """Every path into a JSON document. Issue numbers as keys are all one."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield (own := f"{path}.{'N' if key.isdigit() else key}")
            yield from keys(inner, own)
    for inner in value if isinstance(value, list) else ():
        yield from keys(inner, f"{path}[]")


def documents(user, github):
    github.open(1, block(files=["cart.py"]), title="Coupon totals", labels=["P1"])
    github.open(2, block(files=["cart.py"], depends_on=[1]))
    github.open(3, "Blocked by #2 and octo/lib#1", title="Coupon totals again")
    github.open(4, assignees=["colleague"])
    for number, body in {5: "<!-- dsh-plan", 6: None, 7: "Blocked by #8", 8: "Blocked by #7"}.items():
        github.open(number, body)
    github.open(1, repo="octo/lib")
    user.write("issues/a.md", "# Wish list\n\n" + block("L"))
    user.write("needs.md", "# Shop\n\n## Cart\n\nAdd items.\n\n## Pay\n\nDepends on: Cart\n")
    user.git("add", "--all")
    user.git("commit", "--message", "Begin")
    for command in COMMANDS:
        name = re.match(r"(?:batch|calibrate|config) \w+|[a-z]+", command)[0]
        yield from keys(user.run(*command.split(), "--json").json, f"json {name} ")


def test_nothing_that_is_listed_has_gone_and_all_that_there_is_is_listed(user, github):
    found = {
        *library(),
        *commands(),
        *documents(user, github),
        *(f"block {key}" for key in schema("block")["properties"]),
        *(f"route {method} /api/{name}" for name, methods in ROUTES.items() for method in methods),
        *(f"tool {name} {argument}" for name, tool in TOOLS.items() for argument in tool.schema["properties"]),
    }
    listed = set(LISTED.read_text("utf-8").splitlines())
    assert not listed - found, "Programs may rely on these:\n" + "\n".join(sorted(listed - found))
    assert not found - listed, f"Add these to {LISTED.name}:\n" + "\n".join(sorted(found - listed))
