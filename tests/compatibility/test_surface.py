"""What programs may rely on, listed in `surface.txt`: all that the user's docs and the schemas show.

A line is added when the docs first show a name, and is never taken out. What they do not show needs no line.
"""

import dataclasses
import inspect
import re
from functools import cache
from pathlib import Path

import click
import pytest

import dsh_plan
from dsh_plan.board.api import ROUTES
from dsh_plan.cli.app import app
from dsh_plan.mcp.server import TOOLS
from dsh_plan.schemas import FILES, schema
from tests.support.backlogs import block
from tests.support.docs import USER_PAGES, code_in, passages, read, words_in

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
    "groom",
    "start 1",
    "show",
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
        # Programs catch the errors, and get a workspace from `open_repo`.
        if not (inspect.isclass(value) and issubclass(value, (Exception, dsh_plan.Workspace))):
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
    github.open(20, title="Port to Haiku").updated -= 400 * 86400
    user.write("issues/a.md", "# Wish list\n\n" + block("L"))
    user.write("needs.md", "# Shop\n\n## Cart\n\nAdd items.\n\n## Pay\n\nDepends on: Cart\n")
    user.git("add", "--all")
    user.git("commit", "--message", "Begin")
    for command in COMMANDS:
        name = re.match(r"(?:batch|calibrate|config) \w+|[a-z]+", command)[0]
        yield from keys(user.run(*command.split(), "--json").json, f"json {name} ")


@cache
def json_keys_shown():
    in_schemas = {path.rpartition(".")[2] for name in FILES for path in keys(schema(name), "")}
    return {"N", *in_schemas}.union(*(words_in(page.read_text("utf-8")) for page in USER_PAGES))


@cache
def library_passages():
    return [words_in(passage) for passage in passages(read("library.md"))]


def is_documented(line):
    kind, _, rest = line.partition(" ")
    if kind == "python":
        # A class, its member and the member's parameter must stand in one passage.
        names = set(re.findall(r"\w+", rest.split()[0]))
        return any(names <= words for words in library_passages())
    if kind == "json":
        return set(re.findall(r"\.([^.\[]+)", rest)) <= json_keys_shown()
    if kind == "route":
        return rest in code_in(read("board.md"))
    # The help shows every command and flag, and the block and the tools have schemas.
    return True


@pytest.mark.parametrize(
    ("line", "is_shown"),
    [
        ("python Workspace.plan(mark_shown) by keyword, optional", True),
        ("python Workspace.sync(mark_shown) by keyword, optional", False),
        ("python Workspace.helper", False),
        ("json next .standing.cuts", True),
        ("json next .scratch.issues", False),
        ("route POST /api/stop", True),
        ("route GET /api/stop", False),
    ],
)
def test_only_what_the_docs_show_needs_a_line(line, is_shown):
    assert is_documented(line) == is_shown


def test_nothing_that_is_listed_has_gone_and_all_that_is_documented_is_listed(user, github):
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
    unlisted = sorted(filter(is_documented, found - listed))
    assert not unlisted, f"Add these to {LISTED.name}:\n" + "\n".join(unlisted)
